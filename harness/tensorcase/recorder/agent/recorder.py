"""The recorder, which joins each Python process of a user's program from inside, before the program's first line."""

from __future__ import annotations

import atexit
import functools
import importlib
import mmap
import os
import sys
import threading
import time
from contextlib import suppress
from types import ModuleType
from typing import Any, Callable

from ... import frameworks
from ...runtime.worker import silent_failures
from .import_hook import after_import
from .journal import Journal
from .request import FIRST_PROCESS_VARIABLE, FOLDER_VARIABLE, IMPORTED, REQUEST, Request

# Where a failure happened.
PROGRAM, CHILD, THREAD, DAEMON_THREAD = "the program", "a child process", "a thread", "a daemon thread"
THREADS = THREAD, DAEMON_THREAD


def join() -> None:
    try:
        recorder = Recorder(os.environ[FOLDER_VARIABLE])
    except (KeyError, OSError):  # a detached child has started this process after the end of the run
        return
    with recorder.journal.own_work():
        importlib.import_module(f".{recorder.request.job}", __package__).start(recorder)
        recorder.listen()


class Recorder:
    """It tells a job of each framework's import, and notes each exception that nothing has caught."""

    def __init__(self, folder: str) -> None:
        self.request, self.journal = Request.load(folder), Journal(folder)
        self.on_import: Callable[[str], None] = lambda framework: None
        self.describe: Callable[[Exception], dict[str, Any]] = lambda error: {}  # a failure, for the journal
        self.on_exit: Callable[[], None] = lambda: None
        self._unread: silent_failures.UnreadResults | None = None
        self.failures = 0
        self._last_told = 0  # the id of an exception, which must not be kept alive
        # The controller looks for this mapping to tell the processes that are watched. A fork keeps it, and exec not.
        with open(os.path.join(folder, REQUEST), "rb") as file:
            self._mark = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)

    @property
    def is_first_process(self) -> bool:
        return str(os.getpid()) == os.environ.get(FIRST_PROCESS_VARIABLE)

    def listen(self) -> None:
        atexit.register(self._at_exit)  # the first to be registered is the last to run
        silent_failures.intercept(sys, "excepthook", self._on_uncaught)
        silent_failures.watch_threads(self._on_thread_failure)
        after_import("multiprocessing.process", self._watch_processes)
        for framework in frameworks.NAMES:
            after_import(framework, functools.partial(self._on_framework, framework))

    def _on_framework(self, framework: str, module: ModuleType) -> None:
        with self.journal.own_work():
            self._unread = self._unread or silent_failures.UnreadResults(self._described)
            self.on_import(framework)
            self.journal.write("imported", framework=framework)
        with suppress(OSError):
            open(os.path.join(self.journal.folder, IMPORTED), "a").close()

    def note_failure(self, error: BaseException, where: str, **more: Any) -> None:
        self._write_failure(self._described(error), where, **more)

    def _described(self, error: BaseException) -> dict[str, Any] | None:
        """None for an exit or an interrupt, which is no failure."""
        with self.journal.own_work():
            if isinstance(error, Exception):
                return {**self.describe(error), "time": time.monotonic()}
        return None

    def _write_failure(self, description: dict[str, Any] | None, where: str, **more: Any) -> None:
        if description is not None:
            self.failures += 1
            self.journal.write("failure", **description, **more, where=where)

    @property
    def place(self) -> str:
        """Where a failure of the main thread is."""
        return PROGRAM if self.is_first_process else CHILD

    def _tell_ending(self, error: BaseException) -> None:
        if id(error) != self._last_told:
            self._last_told = id(error)
            self.note_failure(error, self.place)

    def _on_uncaught(self, original: Any, kind: type, error: BaseException, trace: Any) -> None:
        original(kind, error, trace)
        if error is getattr(sys, "last_value", None):  # a program may also call the hook, only to print
            self._tell_ending(error)

    def _on_thread_failure(self, error: BaseException) -> None:
        self.note_failure(error, DAEMON_THREAD if threading.current_thread().daemon else THREAD)

    def _watch_processes(self, module: ModuleType) -> None:
        """A child of multiprocessing catches its own exception, and runs no exit handler."""

        def bootstrap(original: Any, process: Any, *arguments: Any, **options: Any) -> Any:
            silent_failures.watch_run(process, self._tell_ending)
            try:
                return original(process, *arguments, **options)
            finally:
                self.journal.write("count")

        silent_failures.intercept(module.BaseProcess, "_bootstrap", bootstrap)

    def _at_exit(self) -> None:
        error = getattr(sys, "last_value", None)  # also where the program has a hook of its own
        if error is not None and "_pytest" not in sys.modules:  # which keeps a test's there, even an expected one
            self._tell_ending(error)
        for description in self._unread.take() if self._unread else ():
            self._write_failure(description, THREAD)
        with self.journal.own_work():
            self.on_exit()
        self.journal.write("ended" if self.is_first_process else "count")
