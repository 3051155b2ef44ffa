"""The agent in one Python process of a user's program, which it joins from inside, before the program's first line."""

from __future__ import annotations

import atexit
import functools
import importlib
import mmap
import os
import sys
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from types import ModuleType
from typing import Any

from ... import frameworks
from ...model.events import CHILD, DAEMON_THREAD, PROGRAM, THREAD, FrameworkImported, ProgramEnded, Uncaught
from ...runtime.worker import silent_failures
from .import_hook import after_import
from .journal import Journal
from .request import FIRST_PROCESS_VARIABLE, FOLDER_VARIABLE, IMPORTED, REQUEST, RunRequest


def join() -> None:
    """Start the job that the controller has asked for in this process."""
    try:
        process = Process(os.environ[FOLDER_VARIABLE])
    except (KeyError, OSError):  # a detached child has started this process after the end of the run
        return
    with process.journal.own_work():
        process.start(importlib.import_module(f".{process.request.job}.job", __package__).JOB(process))


class AgentJob(ABC):
    """What a command does in each process. It is the JOB of job.py, in the folder of the command's name."""

    def __init__(self, process: Process) -> None:
        self.process, self.journal = process, process.journal

    def start(self) -> None:  # noqa: B027
        """Prepare, before the program's first line."""

    def on_import(self, framework: str) -> None:  # noqa: B027
        """Hear that the program has imported a framework."""

    @abstractmethod
    def describe(self, error: Exception) -> Uncaught:
        """Describe an exception that nothing has caught, but for its time and place."""

    def on_end(self) -> None:  # noqa: B027
        """Hear that the process will make no more calls. A child of multiprocessing hears this too."""

    def on_exit(self) -> None:  # noqa: B027
        """Hear that the process is ending, after the program's own exit handlers."""


class Process:
    """The agent's state in one process. It tells a job of each framework's import, and notes uncaught exceptions."""

    def __init__(self, folder: str) -> None:
        self.request, self.journal = RunRequest.load(folder), Journal(folder)
        self.failures = 0  # that have been noted
        self._unread: silent_failures.UnreadResults[Uncaught | None] | None = None
        self._last_told = 0  # the id of an exception, which must not be kept alive
        # The controller looks for this mapping to tell the processes that are watched. A fork keeps it, and exec not.
        with open(os.path.join(folder, REQUEST), "rb") as file:
            self._mark = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)

    @property
    def is_first(self) -> bool:
        """Whether it is the process that the controller started."""
        return str(os.getpid()) == os.environ.get(FIRST_PROCESS_VARIABLE)

    @property
    def where(self) -> str:
        """Where a failure of its main thread is."""
        return PROGRAM if self.is_first else CHILD

    def start(self, job: AgentJob) -> None:
        """Start a job, and set the hooks through which it hears of the program."""
        self._job = job
        job.start()
        atexit.register(self._at_exit)  # the first to be registered is the last to run
        silent_failures.intercept(sys, "excepthook", self._on_uncaught)
        silent_failures.watch_threads(self._on_thread_failure)
        after_import("multiprocessing.process", self._watch_processes)
        for framework in frameworks.NAMES:
            after_import(framework, functools.partial(self._on_framework, framework))

    def join_again(self, folder: str) -> None:
        """Become the first process of another run, as a fork that is resumed does."""
        self.request, self.journal.folder = RunRequest.load(folder), folder
        os.environ[FOLDER_VARIABLE] = folder
        os.environ[FIRST_PROCESS_VARIABLE] = str(os.getpid())

    def note_failure(self, error: BaseException, where: str, *, test: str | None = None, exited: bool = False) -> None:
        """Write an exception to the journal, unless it is an exit or an interrupt."""
        failure = self._described(error)
        if failure:
            self._write_failure(failure._replace(where=where, test=test, exited=exited))

    def _described(self, error: BaseException) -> Uncaught | None:
        """Return the job's description of an exception. An exit or an interrupt is no failure, and has none."""
        with self.journal.own_work():
            if isinstance(error, Exception):
                return self._job.describe(error)._replace(time=time.monotonic())
        return None

    def _write_failure(self, failure: Uncaught) -> None:
        self.failures += 1
        self.journal.write(failure)

    def _on_framework(self, framework: str, module: ModuleType) -> None:
        with self.journal.own_work():
            self._unread = self._unread or silent_failures.UnreadResults(self._described)
            self._job.on_import(framework)
            self.journal.write(FrameworkImported(framework))
        with suppress(OSError):
            open(os.path.join(self.journal.folder, IMPORTED), "a").close()

    def _tell_ending(self, error: BaseException) -> None:
        """Note the exception that ends the process. More than one hook may see it."""
        if id(error) != self._last_told:
            self._last_told = id(error)
            self.note_failure(error, self.where)

    def _on_uncaught(self, original: Any, kind: type, error: BaseException, trace: Any) -> None:
        original(kind, error, trace)
        if error is getattr(sys, "last_value", None):  # a program may also call the hook, only to print
            self._tell_ending(error)

    def _on_thread_failure(self, error: BaseException) -> None:
        self.note_failure(error, DAEMON_THREAD if threading.current_thread().daemon else THREAD)

    def _watch_processes(self, module: ModuleType) -> None:
        """Follow each child of multiprocessing, which catches its own exception and runs no exit handler."""

        def bootstrap(original: Any, process: Any, *arguments: Any, **options: Any) -> Any:
            silent_failures.watch_run(process, self._tell_ending)
            try:
                return original(process, *arguments, **options)
            finally:
                self.end()

        silent_failures.intercept(module.BaseProcess, "_bootstrap", bootstrap)

    def _at_exit(self) -> None:
        error = getattr(sys, "last_value", None)  # also where the program has a hook of its own
        if error is not None and "_pytest" not in sys.modules:  # which keeps a test's there, even an expected one
            self._tell_ending(error)
        for failure in filter(None, self._unread.take() if self._unread else ()):
            self._write_failure(failure._replace(where=THREAD))
        with self.journal.own_work():
            self._job.on_exit()
        self.end()
        if self.is_first:
            self.journal.write(ProgramEnded())

    def end(self) -> None:
        """Write what is still to be told of this process's calls."""
        with self.journal.own_work():
            self._job.on_end()
        self.journal.write_counts()
