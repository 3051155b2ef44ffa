"""The log of failures that would leave the exit status at 0: in a thread, a child process, a future or a test runner.

Any process of the script notes them in a file, which the worker reads once they have all ended.
"""

from __future__ import annotations

import contextlib
import multiprocessing.process
import os
import re
import subprocess
import sys
import threading
from typing import Any, Callable, NamedTuple

from ....frameworks.adapter import FATAL_SIGNALS
from ....model import wire
from ....model.case_messages import CaseEnding, ChildExit
from .. import channel, silent_failures
from ..child import TIMING_SECONDS, describe_exit
from ..exceptions import UNSUPPORTED, clip, describe, is_beside
from ..reaper import exit_code
from ..silent_failures import UnreadResults, intercept, watch_run
from ..stopwatch import Stopwatch

NOTES = "notes"  # the name of that file
TRACEBACK = re.compile(r"^Traceback \(most recent call last\):\n(?:[ \t].*\n)+(?:[\w.]+\.)?(\w+)(?:: ?(.*))?", re.M)
UNCAUGHT = re.compile(r"^(Exception in thread .*|Process \S+|Error in atexit._run_exitfuncs):\n(?=Traceback)", re.M)


class Subprocess(NamedTuple):
    """A process that the script has started."""

    poll: Callable[[], int | None]  # gives its status, once it has ended
    strict: bool = False  # any status but 0 is a failure, even with no traceback


class FailureLog:
    """Watches a script's threads, processes and tasks, and notes each failure outside its main line."""

    def __init__(self, path: str, aside: str, source: str) -> None:
        self.stage = "import"
        self._path = path
        self._notes = os.path.join(aside, NOTES)
        self._pid = os.getpid()
        self._started: list[Any] = []  # threads and processes
        self._children: list[Subprocess] = []
        self._unread = UnreadResults(lambda error: describe(error, path))
        self._reads_exitcode = "exitcode" in source
        self._watch_threads()
        self._watch_children()
        if "asyncio" in source or "await" in source:
            self._watch_tasks()

    def note(self, error: BaseException, where: str) -> None:
        """Note an exception that was raised outside the script's main line."""
        self.note_ending(describe(error, self._path), where)

    def note_ending(self, ending: CaseEnding, where: str) -> None:
        self._write(ending._replace(stage=self.stage, where=where))

    def _write(self, note: CaseEnding | ChildExit) -> None:
        with open(self._notes, "ab", buffering=0) as file:
            file.write(channel.line_of(note))

    def settle(self, patience: float) -> None:
        """Wait for what the interpreter would wait for at its exit, and note what failed unseen."""
        if os.getpid() != self._pid:
            return
        if self._started:
            self._join_all(patience)
        for description in self._unread.take():
            self.note_ending(description, "a result that was never asked for")
        for poll, strict in self._children:
            code = poll()
            if code and code != UNSUPPORTED and (code > 0 or -code in FATAL_SIGNALS):
                self._write(ChildExit(self.stage, code, strict))
        self._children = []

    def _join_all(self, patience: float) -> None:
        watch = Stopwatch()
        while self._started:
            each = self._started.pop(0)
            with contextlib.suppress(ValueError):  # a process that has been closed
                while type(each).is_alive(each) and watch.read() < patience:  # a script may use that name for a flag
                    each.join(TIMING_SECONDS)

    def _watch_threads(self) -> None:
        def start(original: Any, thread: threading.Thread) -> None:
            in_pool = "concurrent" in sys._getframe(2).f_code.co_filename  # it lives until the exit
            watch_run(thread, lambda error: self.note(error, "a thread"))
            original(thread)
            if not (thread.daemon or in_pool):
                self._started.append(thread)

        def unraisable(original: Any, details: Any) -> None:
            trace = details.exc_traceback
            if trace and is_beside(trace.tb_frame, self._path) and trace.tb_frame.f_code.co_name != "__del__":
                self.note(details.exc_value, "a callback")
            original(details)

        intercept(threading.Thread, "start", start)
        if hasattr(sys, "unraisablehook"):
            intercept(sys, "unraisablehook", unraisable)

    def _watch_children(self) -> None:
        def start(original: Any, process: Any) -> None:
            original(process)
            self._children.append(Subprocess(process._popen.poll, strict=not self._reads_exitcode))
            if not process.daemon and "concurrent" not in sys._getframe(2).f_code.co_filename:
                self._started.append(process)

        def popen(original: Any, process: Any, *arguments: Any, **options: Any) -> None:
            original(process, *arguments, **options)
            if self._is_the_scripts_own():
                self._children.append(Subprocess(process.poll))

        def system(original: Any, command: Any) -> Any:
            status = original(command)
            if self._is_the_scripts_own():
                self._children.append(Subprocess(lambda: exit_code(status)))
            return status

        def wait(original: Any, *arguments: Any) -> Any:
            pid, status = original(*arguments)
            if pid and is_beside(sys._getframe(2), self._path):
                self._children.append(Subprocess(lambda: exit_code(status)))
            return pid, status

        intercept(multiprocessing.process.BaseProcess, "start", start)
        intercept(subprocess.Popen, "__init__", popen)
        for name in "wait", "waitpid":
            intercept(os, name, wait)
        intercept(os, "system", system)
        vars(sys.modules["posix"])["system"] = os.system  # where pickle looks for it

    def _is_the_scripts_own(self) -> bool:
        """Whether the script itself started the present command. Libraries run commands that are allowed to fail."""
        frame: Any = sys._getframe()
        while frame.f_code.co_filename in (__file__, silent_failures.__file__, subprocess.__file__):
            frame = frame.f_back
        return is_beside(frame, self._path)

    def _watch_tasks(self) -> None:
        import asyncio

        def handle(original: Any, loop: Any, context: dict[str, Any]) -> None:
            if "exception" in context:
                self.note(context["exception"], "a task that was never awaited")
            original(loop, context)

        intercept(asyncio.BaseEventLoop, "call_exception_handler", handle)


def first(aside: str, outputs: Callable[[str], str], own: CaseEnding) -> CaseEnding | None:
    """Return the first failure that was noted. What its note does not tell is taken from the script's `own` ending.

    `outputs` gives what a stage printed, which is all that a child leaves.
    """
    with open(os.path.join(aside, NOTES), "a+b") as file:
        file.seek(0)
        lines = file.read().split(b"\n")[:-1]
    for note in map(wire.loads, lines):
        if isinstance(note, CaseEnding):
            if note.outcome != "pass":
                return note._replace(fault=own.fault)
        else:
            failure = _of_child(note, outputs(note.stage), own)
            if failure:
                return failure
    # A spawned process has none of our hooks, but Python's own words show what nobody caught.
    uncaught = None if lines else UNCAUGHT.search(outputs("trigger"))
    if not uncaught:
        return None
    unseen = ChildExit("trigger", 1, strict=False, where="a thread, a child process or an exit handler")
    return _of_child(unseen, uncaught.string[uncaught.end() :], own)


def _of_child(note: ChildExit, output: str, own: CaseEnding) -> CaseEnding | None:
    """Return the failure that a process's status and printed traceback show, if they show one."""
    code = 128 - note.code if note.code - 128 in FATAL_SIGNALS else note.code  # as a shell gives a signal
    ending = own._replace(stage=note.stage, where=note.where, idle=None, unsupported=False)
    printed = list(TRACEBACK.finditer(output))
    if code > 0 and printed:
        kind, text = printed[-1].group(1), printed[-1].group(2) or ""
        absent = re.fullmatch(r"No module named '(\w+)'", text)
        return ending._replace(
            outcome="wrong-result" if kind == "AssertionError" else "exception",
            exception=kind,
            text=clip(text),
            traceback=clip(printed[-1].group()),
            missing=absent.group(1) if absent else None,
        )
    if code > 0 and not note.strict:
        return None
    return ending._replace(outcome="crash", exception=None, text=describe_exit(code))
