"""A standby: a paused fork of the program, from which capture can repeat only the last part of a long run."""

from __future__ import annotations

import faulthandler
import gc
import os
import random
import signal
import threading
import warnings
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any, Callable, Iterator, cast

from .... import frameworks
from ....model.source_files import is_installed, is_ours
from ....runtime.confinement import inheritance
from ....runtime.worker import reaper
from ..request import STANDBY, STANDBY_NAME
from .failures import BACKWARD

FIRST_TO_BE_KILLED = "1000"  # if memory runs out
IGNORE_ALL = ("ignore", None, Warning, None, 0)


def is_a_safe_moment(frame: FrameType) -> bool:
    """Whether a fork here cannot disturb the program, and could go on by itself.

    Another thread would be missing from the fork. A library may hold a lock that it takes again before a fork.
    """
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    if is_installed(frame.f_code.co_filename) and package not in frameworks.NAMES:
        return False
    for code in (each.f_code for each in stack_of(frame)):
        if code.co_name in BACKWARD or "importlib" in code.co_filename or is_ours(code.co_filename):
            return False
    others = [each for each in threading.enumerate() if each is not threading.main_thread()]
    return all(type(each).__module__.startswith("tqdm.") for each in others)


def stack_of(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def fork(folder: str, resume: Callable[[str], None]) -> None:
    """Make a standby, if the run's folder asks for one. In the program this returns at once.

    In the standby it returns only if that is resumed, once `resume`, given the new run's folder, has confined it.
    """
    path = os.path.join(folder, STANDBY)
    pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    with _undisturbed():
        state = random.getstate()  # which Python replaces in a fork
        try:
            pid = os.fork()
        except BaseException:
            os.close(pipe)
            raise
        if pid == 0:
            _stand_by(pipe, resume)
            random.setstate(state)
            return
        os.close(pipe)
        with suppress(ChildProcessError):  # the program may reap its children itself
            os.waitpid(pid, 0)  # until then it shares the positions of our files
    os.remove(path)


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Run none of the program's signal handlers or finalisers meanwhile, and give no warning of a fork beside threads.

    Any of those may save a checkpoint, which a standby must not do before it is confined.
    """
    collects, filters = gc.isenabled(), cast("list[Any]", warnings.filters)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.Signals)
    gc.disable()
    filters.insert(0, IGNORE_ALL)  # catch_warnings would have the program's own warnings shown anew
    try:
        yield
    finally:
        filters.remove(IGNORE_ALL)
        if collects:
            gc.enable()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _stand_by(pipe: int, resume: Callable[[str], None]) -> None:
    """Leave the program, and wait to be resumed. Any other outcome ends this process, with none of its handlers run."""
    is_resumed = False
    try:
        _leave_the_program(pipe)
        os.set_blocking(pipe, True)
        folder = os.fsdecode(os.read(pipe, 1 << 16))
        if folder and _fork_guarded(pipe):
            resume(folder)
            reaper.end_with_parent(signal.SIGKILL)  # the guard can be killed too
            is_resumed = True
    finally:
        if not is_resumed:
            os._exit(0)


def _leave_the_program(pipe: int) -> None:
    """Let go of its terminal and files, and stop being its child."""
    faulthandler.disable()
    os.setsid()
    signal.set_wakeup_fd(-1)
    inheritance.detach(keep=[pipe], writable=())
    for name, text in ("comm", STANDBY_NAME), ("oom_score_adj", FIRST_TO_BE_KILLED):
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)
    if os.fork():
        os._exit(0)


def _fork_guarded(lifeline: int) -> bool:
    """Return True in a new child. This process guards it until the controller closes the pipe, and returns False."""
    reaper.adopt_orphans()
    pid = os.fork()
    if pid:
        reaper.outlast(pid, lifeline)
        return False
    os.setpgid(0, 0)
    os.close(lifeline)
    return True


def live_objects(frame: FrameType) -> Iterator[Any]:
    """Yield every object that the program holds, some of them more than once."""
    tracked = gc.get_objects()
    yield from tracked
    level = gc.get_referents(*tracked, *(each.f_locals for each in stack_of(frame)))
    while level:  # the collector lists neither a NumPy array nor a dict that holds only such things
        level = [each for each in level if not gc.is_tracked(each)]
        yield from level
        level = gc.get_referents(*level)
