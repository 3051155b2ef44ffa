"""Capture's job in each process of the program. The first run only notes failures; the second watches every call."""

from __future__ import annotations

import faulthandler
import functools
import importlib.util
import os
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import TYPE_CHECKING, Any

from .... import frameworks
from ....frameworks import hooks
from ....model.events import PROGRAM, ExitChosen, Uncaught
from ....model.source_files import is_installed, is_ours
from ....runtime.worker import silent_failures
from .. import launcher
from ..process import AgentJob, Process
from ..request import PREFIX_VARIABLE, STACK, STANDBY_SIGNAL
from . import failures, renames, runners, standby

if TYPE_CHECKING:
    from .listener import CaptureListener
    from .tracer import Tracer

MOST_FAILURES = 100  # of a test runner's
EXIT_SECONDS = 10  # after the last exit handler, for a framework that can hang there


class CaptureJob(AgentJob):
    """The job that notes each failure of the program, and in the second run the call that it came from."""

    def __init__(self, process: Process) -> None:
        super().__init__(process)
        self._watch = process.request.watch
        self._imported: list[type[hooks.Hooks]] = []  # of each framework that the program has imported
        self._listener: CaptureListener | None = None

    def start(self) -> None:
        runners.listen(self._note_test, watched=bool(self._watch))
        silent_failures.intercept(sys, "exit", self._on_sys_exit)
        if self.process.request.confined:
            renames.allow()
        if self._watch:
            sys.settrace(self._await_program)
        else:  # after a crash, the second run need only be ready for one on these lines
            path = os.path.join(self.journal.folder, STACK)
            faulthandler.enable(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND))
            if self.process.is_first:
                number = getattr(signal, STANDBY_SIGNAL)
                signal.signal(number, self._on_standby_signal)
                signal.siginterrupt(number, False)

    def _on_standby_signal(self, number: int, frame: FrameType | None) -> None:
        with suppress(Exception):  # the program must not see that there was no room for a fork, or no call for one
            if frame and standby.is_a_safe_moment(frame):
                standby.fork(self.journal.folder, functools.partial(self._resume, frame))

    def _resume(self, frame: FrameType, folder: str) -> None:
        """Make this standby a second run, confined and watched, which goes on from this frame."""
        self.process.join_again(folder)
        self._watch = self.process.request.watch
        launcher.confine(folder)
        renames.allow()
        tracer = self._start_recorder()
        assert tracer is not None
        tracer.take_over(frame)

    def on_import(self, framework: str) -> None:
        if hooks.can_record(framework):
            self._imported.append(hooks.class_for(framework))

    def _await_program(self, frame: FrameType, event: Any, argument: Any) -> Any:
        """Trace until the program's first line, by when Python has set its path, and start the recorder there."""
        if frame.f_code.co_name != "<module>" or not self._is_the_programs(frame.f_code.co_filename) or _is_importing():
            return None
        sys.settrace(None)
        with self.journal.own_work():
            started = self._start_recorder()
            if started:
                started.start()
        tracer = sys.gettrace()
        return tracer and tracer(frame, event, argument)

    def _is_the_programs(self, file: str) -> bool:
        """Whether this file starts the program. A child that runs only installed code may be a compiler's helper."""
        assert self._watch is not None
        if file.startswith("<") or is_ours(file):
            return False
        if "-packages" in file:
            return self.process.is_first or self._watch.framework in sys.modules
        return not is_installed(file)

    def _start_recorder(self) -> Tracer | None:
        """Start to watch calls, and return the tracer that is to follow statements. None without the framework."""
        from ..recorder import Recorder  # late: these import NumPy
        from .listener import CaptureListener
        from .tracer import Tracer

        assert self._watch is not None
        if not importlib.util.find_spec(self._watch.framework):
            return None
        prefix = os.environ.pop(PREFIX_VARIABLE)  # a helper that the import starts must not import it in turn
        recorder = Recorder(hooks.create(self._watch.framework, hooks.Interception.THOROUGH), self.journal)
        self._listener = CaptureListener(recorder, self._watch)
        recorder.start(self._listener)
        os.environ[PREFIX_VARIABLE] = prefix
        return Tracer(self._listener.origins, recorder.hooks, self.journal)

    def describe(self, error: Exception) -> Uncaught:
        culprit = self._listener.culprit(error) if self._listener else None
        return failures.describe(error, self._imported)._replace(call=culprit)

    def _note_test(self, error: BaseException, test: str) -> None:
        """Note a test's failure. Once there are many, only those that have a call are kept."""
        if self.process.failures < MOST_FAILURES or (self._listener and self._listener.culprit(error)):
            self.process.note_failure(error, PROGRAM, test=test)

    def _on_sys_exit(self, original: Any, status: Any = None) -> None:
        """Note a failing exit, and the exception that the program may have caught only to exit."""
        handled = sys.exc_info()[1]
        if status and isinstance(handled, Exception):
            self.process.note_failure(handled, self.process.where, exited=True)
        elif status and self.process.is_first:
            self.journal.write(ExitChosen())
        original(status)

    def on_exit(self) -> None:
        """Note the last call's exception, if it had one: `raise SystemExit` shows nothing of what it was raised for."""
        last = self._listener and self._listener.last_error
        if last and not self.process.failures and self.process.is_first:
            self.process.note_failure(last, PROGRAM, exited=True)
        if self.process.failures and any(each.hangs_at_exit for each in self._imported):
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(EXIT_SECONDS)


def _is_importing() -> bool:
    """Whether a package that the recorder needs is half imported, as it is on the way to `-m torch.distributed.run`."""
    specs = (getattr(sys.modules.get(name), "__spec__", None) for name in (*frameworks.NAMES, "numpy"))
    return any(getattr(spec, "_initializing", False) for spec in specs)


JOB = CaptureJob
