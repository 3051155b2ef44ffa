"""Capture's job in each process of the program. The first run only notes failures; the second watches every call."""

from __future__ import annotations

import faulthandler
import importlib.util
import os
import signal
import sys
from types import FrameType
from typing import TYPE_CHECKING, Any

from .... import frameworks
from ....model.source_files import is_installed, is_ours
from ....runtime.worker import silent_failures
from ..recorder import PROGRAM, Recorder
from ..request import PREFIX_VARIABLE, STACK
from . import failures, renames, runners

if TYPE_CHECKING:
    from .watcher import Watcher

MOST_FAILURES = 100  # of a test runner's
EXIT_SECONDS = 10  # after the last exit handler, for k2 1.14, which can hang there once it has raised


def start(recorder: Recorder) -> None:
    _Capture(recorder).start()


class _Capture:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._journal, self._watch = recorder, recorder.journal, recorder.request.watch
        self._watcher: Watcher | None = None

    def start(self) -> None:
        self._recorder.describe, self._recorder.on_exit = self._describe, self._at_exit
        runners.listen(self._note_test, watched=bool(self._watch))
        silent_failures.intercept(sys, "exit", self._on_sys_exit)
        if self._recorder.request.confined:
            renames.allow()
        if self._watch:
            sys.settrace(self._await_program)
        else:  # after a crash, the second run need only be ready for one on these lines
            path = os.path.join(self._journal.folder, STACK)
            faulthandler.enable(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND))

    def _await_program(self, frame: FrameType, event: Any, argument: Any) -> Any:
        """A tracer that starts the watcher before the program's first line, by when Python has set its path."""
        if frame.f_code.co_name != "<module>" or not self._is_the_programs(frame.f_code.co_filename) or _is_importing():
            return None
        sys.settrace(None)
        with self._journal.own_work():
            self._start_watcher()
        tracer = sys.gettrace()
        return tracer and tracer(frame, event, argument)

    def _is_the_programs(self, file: str) -> bool:
        """A child that runs only installed code may be a helper, such as Jittor's compiler, that must not import it."""
        assert self._watch is not None
        if file.startswith("<") or is_ours(file):
            return False
        if "-packages" in file:
            return self._recorder.is_first_process or self._watch.framework in sys.modules
        return not is_installed(file)

    def _start_watcher(self) -> None:
        from .watcher import Watcher  # late: it imports NumPy

        assert self._watch is not None
        if not importlib.util.find_spec(self._watch.framework):
            return
        prefix = os.environ.pop(PREFIX_VARIABLE)  # a helper that the import starts must not import it in turn
        self._watcher = Watcher(frameworks.create(self._watch.framework, "cpu"), self._watch, self._journal)
        os.environ[PREFIX_VARIABLE] = prefix

    def _describe(self, error: Exception) -> dict[str, Any]:
        return {**failures.describe(error), "call": self._watcher and self._watcher.culprit(error)}

    def _note_test(self, error: BaseException, test: str) -> None:
        if self._recorder.failures < MOST_FAILURES or (self._watcher and self._watcher.culprit(error)):
            self._recorder.note_failure(error, PROGRAM, test=test)

    def _on_sys_exit(self, original: Any, status: Any = None) -> None:
        """A program may catch its failure only to exit."""
        handled = sys.exc_info()[1]
        if status and isinstance(handled, Exception):
            self._recorder.note_failure(handled, self._recorder.place, exited=True)
        elif status and self._recorder.is_first_process:
            self._journal.write("chose")
        original(status)

    def _at_exit(self) -> None:
        """`raise SystemExit` shows nothing of what it was raised for. The last call may."""
        last = self._watcher and self._watcher.last_error
        if last and not self._recorder.failures and self._recorder.is_first_process:
            self._recorder.note_failure(last, PROGRAM, exited=True)
        if self._recorder.failures and "k2" in sys.modules:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(EXIT_SECONDS)


def _is_importing() -> bool:
    """Whether a package that the watcher needs is half imported, as it is on the way to `-m torch.distributed.run`."""
    specs = (getattr(sys.modules.get(name), "__spec__", None) for name in (*frameworks.NAMES, "numpy"))
    return any(getattr(spec, "_initializing", False) for spec in specs)
