"""A twin: a fork of the program that is made just before a call, and can repeat it with all that it then had."""

from __future__ import annotations

import faulthandler
import gc
import os
import select
import signal
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from typing import Any, Callable, NoReturn

import numpy as np

from ....frameworks.hooks import Hooks
from ....model import wire
from ....model.messages import Error
from ....runtime import confinement
from ....runtime.confinement import inheritance
from ....runtime.worker import private_texts, reaper
from ..request import VALUES

Job = Callable[[Any], Any]  # it is given a record or a list of them, and returns one


class Lost(Exception):
    """A twin has given no reply. The message says why, in a few words."""


class Twin:
    """The program's end of a twin. The twin waits, and runs its job only once it is asked, and confined."""

    is_within_one = False  # this process is a twin itself, or a twin's child, and so is confined

    def __init__(self, hooks: Hooks, folder: str, job: Job) -> None:
        """Make the fork. `folder` is the run's, in which alone it may write."""
        asked, self._question = os.pipe()
        self._reply, replying = os.pipe()
        with warnings.catch_warnings():  # of forking beside threads. A twin that waits for a lock is given up
            warnings.simplefilter("ignore")
            self._pid = os.fork()
        if self._pid == 0:
            _serve(hooks, folder, job, asked, replying)
        os.close(asked)
        os.close(replying)

    def ask(self, question: object, seconds: float) -> Any:
        """Return what the twin's job makes of a question, and end the twin. Raises Lost."""
        deadline, text = time.monotonic() + seconds, b""
        try:
            if not select.select([self._reply], [], [], 0)[0]:  # or it has died, and a write would bring SIGPIPE
                with suppress(BrokenPipeError), open(self._question, "wb", closefd=False) as pipe:
                    pipe.write(wire.dumps(question).encode() + b"\n")
            while not text.endswith(b"\n"):
                if not select.select([self._reply], [], [], max(0, deadline - time.monotonic()))[0]:
                    raise Lost("its repeat hung or took longer than --timeout")
                part = os.read(self._reply, 1 << 16)
                if not part:
                    raise Lost("its repeat crashed, which the program did not")
                text += part
        finally:
            self.end()
        reply = wire.loads(text)
        if isinstance(reply, Error):
            raise RuntimeError(f"a twin has failed:\n{reply[0]}")
        if reply is None:
            raise Lost(f"it would run your code again, and {confinement.UNAVAILABLE}")
        return reply

    def end(self) -> None:
        """End the twin, with whatever it has started."""
        os.close(self._question)
        os.close(self._reply)
        for kill in os.killpg, os.kill:  # it may not lead a group yet
            with suppress(ProcessLookupError):
                kill(self._pid, signal.SIGKILL)
        with suppress(ChildProcessError):  # the program may reap its children itself
            os.waitpid(self._pid, 0)


def _serve(hooks: Hooks, folder: str, job: Job, asked: int, replying: int) -> NoReturn:
    """Be the twin. This must never return into the program's code."""
    try:
        with open(replying, "wb") as pipe:
            try:
                _leave_the_program(keep=(asked, replying))
                reply = _reply(hooks, folder, job, os.fdopen(asked, "rb").readline())
            except Exception as error:
                reply = Error("".join(private_texts.traceback_of(error)))
            pipe.write(wire.dumps(reply).encode() + b"\n")
    finally:
        os._exit(0)


def _reply(hooks: Hooks, folder: str, job: Job, question: bytes) -> object:
    """Return what the job makes of a question. It is None if there is none, or the job cannot be confined."""
    if not (question and (Twin.is_within_one or _confine(hooks, folder))):
        return None
    reaper.end_with_parent(signal.SIGKILL)  # not sooner: it is the thread that counts, and that may have ended
    Twin.is_within_one = True
    hooks.use_one_thread()
    kept = hooks.after_fork()  # noqa: F841
    return job(wire.loads(question))


def _leave_the_program(keep: tuple[int, ...]) -> None:
    """Let go of the program's terminal, signals, streams and shared memory."""
    os.setsid()
    gc.disable()  # it could run the finalisers of the program's garbage
    faulthandler.disable()
    sys.settrace(None)
    sys.setprofile(None)
    with suppress(ValueError):  # only the main thread may
        signal.set_wakeup_fd(-1)
    inheritance.detach(keep=keep, writable=())
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")


def _confine(hooks: Hooks, folder: str) -> bool:
    if not confinement.confine(folder, hooks.adapter.cache_folders()):
        return False
    os.environ["TMPDIR"], tempfile.tempdir = tempfile.mkdtemp(dir=os.path.join(folder, VALUES)), None
    return True
