"""The tracer, which follows the statements that deal with arrays which no watched operator makes, such as NumPy's.

Most of a program's statements never do. One that has not in its last few runs is passed over, until a variable that it
reads is known to hold such an array. If it makes one after all, that array's origin cannot be told.
"""

from __future__ import annotations

import dis
import sys
import threading
from types import FrameType
from typing import Any

import numpy as np

from .... import frameworks
from ....frameworks.hooks import Hooks
from ....model.source_files import STANDARD_LIBRARY
from ..journal import Journal
from . import standby, statements
from .labels import Label
from .origins import Origins, Progress
from .statements import TracedStatement

# An array that these make is put down to the line that called them.
OPAQUE = {"numpy", "scipy", "pandas", "cv2", "PIL", "tqdm", "sympy", "_pytest", "pluggy"}
OPAQUE |= {*frameworks.NAMES, __name__.partition(".")[0]}
YIELDS_SAMPLES = ("__getitem__", "__getitems__", "__iter__", "__next__")
PATIENCE = 20  # runs of a statement in which it did not matter
ENTRY = 0  # stands for a function's taking its arguments, as if that were a statement


class Importing(threading.local):
    """Whether one thread is importing an installed package."""

    now = False


class TracedFunction:
    """A function that is traced, with how many more runs each of its statements is followed for."""

    def __init__(self, frame: FrameType) -> None:
        code = frame.f_code
        self.statements = statements.by_line(code.co_filename)
        lines = {line for _, line in dis.findlinestarts(code) if line}
        self.patience = {self.statements[line].line: PATIENCE for line in lines if line in self.statements}
        self.patience[ENTRY] = PATIENCE  # a statement leaves this table when it is passed over

    def count(self, line: int, matters: bool) -> None:
        """Count one run of a statement. One that matters has its patience renewed."""
        left = PATIENCE if matters else self.patience.get(line, 0) - 1
        if left > 0:
            self.patience[line] = left
        else:
            self.patience.pop(line, None)


class Tracer:
    """The trace function of every thread, which gives each frame that is worth following its own."""

    def __init__(self, origins: Origins, hooks: Hooks, journal: Journal) -> None:
        self.origins, self.thread = origins, hooks.thread
        self._hooks, self._journal = hooks, journal
        self._importing = Importing()
        self._opaque = OPAQUE.union(hooks.helper_packages)
        self._functions: dict[int, TracedFunction | None] = {}  # by the id of the code, which is slow to hash
        self._codes: list[Any] = []  # so that no id is used again

    def start(self) -> None:
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def take_over(self, frame: FrameType) -> None:
        """Start in the midst of a program. The origins of the arrays that it already has cannot be told."""
        origins = self.origins
        self._hooks.use_one_thread()
        with self._hooks.unwatched():
            kinds = self._hooks.tensor_class, np.ndarray, np.generic
            held = (each for each in standby.live_objects(frame) if issubclass(type(each), kinds))
            for array in origins.finder.arrays(held):
                origins.label(array, None)
        for running in reversed(list(standby.stack_of(frame))):
            running.f_trace = self._on_call(running, "resume", None)
        self.start()

    def on_fault(self) -> None:
        """Note the exception that is being handled as our own, and trace no more."""
        sys.settrace(None)
        self._journal.fault()

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        function = self._functions.get(id(frame.f_code), self)
        if function is None or self.thread.busy or self._importing.now:
            return None
        try:
            if not isinstance(function, TracedFunction):
                return self._meet(frame)
            caller = traced_frame(frame.f_back)
            if not (function.patience or (caller and caller.progress)):
                return None
            traced = traced_frame(frame) or TracedFrame(self, function)  # a generator has one already
            return traced.on_event(frame, event, argument)
        except Exception:
            self.on_fault()
            return None

    def _meet(self, frame: FrameType) -> Any:
        """Decide whether code that is running for the first time is traced, and return its frame's tracer."""
        code, module = frame.f_code, str(frame.f_globals.get("__name__"))
        file, installed = code.co_filename, "-packages" in code.co_filename
        if installed and code.co_name == "<module>" and module != "__main__":  # to trace an import would take minutes
            self._importing.now = True
            frame.f_trace_lines = False
            return self._in_import
        is_pythons = file[:1] == "<" or (file.startswith(STANDARD_LIBRARY) and not installed)
        self._codes.append(code)
        is_opaque = is_pythons or module.partition(".")[0] in self._opaque
        self._functions[id(code)] = None if is_opaque else TracedFunction(frame)
        return self._on_call(frame, "call", None)

    def _in_import(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._importing.now = event != "return"
        return self._in_import


class TracedFrame:
    """The tracer of one frame, which labels the arrays that each statement reads and writes."""

    __slots__ = ("_function", "_holders", "_statement", "_tracer", "progress")

    def __init__(self, tracer: Tracer, function: TracedFunction) -> None:
        self._tracer, self._function = tracer, function
        self.progress: Progress | None = None  # None while a statement is passed over
        self._statement: TracedStatement | None = None
        self._holders: set[str] = set()  # the variables that have held an array that is no tensor

    def on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        statement = None
        if event == "line":
            statement = self._function.statements.get(frame.f_lineno)
            if statement is None or statement is self._statement:
                return self.on_event
            self._statement = statement
            if self.progress is None and not self._may_matter(statement):
                return self.on_event
        thread = self._tracer.thread
        busy, thread.busy = thread.busy, True
        try:
            if event == "line":
                self._finish(frame)
                if statement and self._may_matter(statement):
                    self._begin(frame, statement)
            elif event == "call":
                self._enter(frame)
            elif event == "return":
                self._leave(frame, argument)
        except Exception:
            self._tracer.on_fault()
        finally:
            thread.busy = busy
        return self.on_event

    def _may_matter(self, statement: TracedStatement) -> bool:
        return statement.line in self._function.patience or not self._holders.isdisjoint(statement.read)

    def _enter(self, frame: FrameType) -> None:
        """Label the arrays among the function's arguments."""
        caller = progress_of(frame.f_back)
        if frame.f_code.co_name != "<module>" and (caller or ENTRY in self._function.patience):
            origins, held = self._tracer.origins, len(self._holders)
            for name, value in list(frame.f_locals.items()):
                for array in origins.finder.arrays((value,)):
                    origins.label(array, caller, None if caller else progress_around(frame.f_back))
                    self._hold(array, {name})
            self._function.count(ENTRY, len(self._holders) > held)

    def _begin(self, frame: FrameType, statement: TracedStatement) -> None:
        """Start to follow a statement, with the arrays that it reads as its inputs."""
        origins, progress = self._tracer.origins, Progress(frame, statement)
        progress.inputs = [origins.label(array, None) for array in self._named(frame, statement.read, statement)]
        self.progress = progress

    def _finish(self, frame: FrameType, returned: Any = None) -> list[Label]:
        """Label what the running statement has made, and return the labels of the arrays in `returned`."""
        progress, self.progress = self.progress, None
        origins = self._tracer.origins
        arrays = origins.finder.arrays((returned,))
        if progress:
            statement = progress.statement
            for array in [*self._named(frame, statement.written | statement.read, statement), *arrays]:
                origins.label(array, progress)
                progress.matters |= self._hold(array, statement.written or {"return"})
            self._function.count(statement.line, progress.matters)
        return [origins.label(array, None) for array in arrays]

    def _leave(self, frame: FrameType, returned: Any) -> None:
        """Pass the labels of what the function returns to its caller's statement."""
        caller, is_sample = progress_of(frame.f_back), frame.f_code.co_name in YIELDS_SAMPLES
        self._statement = None
        if self.progress or caller or is_sample:
            labels = self._finish(frame, returned)
            if is_sample:
                self._tracer.origins.samples.extend(labels)
            if caller:
                caller.add(labels)
        outer = traced_frame(frame.f_back)
        if self._holders and outer and outer._statement:  # what it is given may now be such an array
            outer._holders |= outer._statement.written

    def _hold(self, array: Any, names: frozenset[str] | set[str]) -> bool:
        """Note that these variables hold the array, if it is no tensor. Return whether that is so."""
        is_unwatched = not self._tracer.origins.emitter.is_tensor(array)
        if is_unwatched:
            self._holders |= names
        return is_unwatched

    def _named(self, frame: FrameType, names: frozenset[str], statement: TracedStatement) -> list[Any]:
        """Return the arrays that a statement can reach through these variables."""
        own = frame.f_locals
        values = [own[name] if name in own else frame.f_globals.get(name) for name in names]
        return self._tracer.origins.finder.arrays(values, statement.attributes)


def traced_frame(frame: FrameType | None) -> TracedFrame | None:
    traced = getattr(frame.f_trace, "__self__", None) if frame and frame.f_trace else None
    return traced if isinstance(traced, TracedFrame) else None


def progress_of(frame: FrameType | None) -> Progress | None:
    """Return the statement that is being followed in a frame, or None."""
    traced = traced_frame(frame)
    return traced.progress if traced else None


def progress_around(frame: FrameType | None) -> Progress | None:
    """Return the statement that is being followed in the nearest traced frame, past the framework's own."""
    while frame and not frame.f_trace:
        frame = frame.f_back
    return progress_of(frame)
