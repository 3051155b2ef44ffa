"""Capture's listener. It knows which call has failed, forward or backward, and where its operands came from.

A call is only recorded once it has failed. After a failure in backward, or a crash, it would be too late for that. So
if the first run ended in one of those, the calls that could be its cause are recorded beforehand.
"""

from __future__ import annotations

import functools
import os
import re
import sys
import threading
from types import FrameType
from typing import Any, Hashable, Iterable, NamedTuple

import numpy as np

from ....frameworks.hooks import element_count
from ....frameworks.wrappers import Callee, Keywords
from ....model import wire
from ....model.recorded_call import CallError, FailedCall, Gradient, RecordedArray, RecordedCall, ValueSummary
from ....runtime.worker.exceptions import clip
from .. import callers
from ..call_writer import MOST_ITEMS, Describe
from ..recorder import AfterCall, Listener, Recorder
from ..request import LAST_CALL, Watch
from . import failures, tracer
from .gradients import Use
from .labels import origin_of
from .origins import Origins

CALLER_DEPTH = 4  # frames above `before_call`: the recorder, the hooks' guard, the wrapper, and then the program
CALLS_PER_COUNT = 200  # between two writes of their number, from which the controller shows progress
MOST_FAILURES = 21  # that are kept
MOST_READ = 1 << 26  # elements of an operand whose values are looked at
MAKES_NOTHING = re.compile(r"item|tolist|\w*[^_]_|__(setitem|iadd|isub|imul|itruediv)__")
RESHAPES = re.compile(r"(t|transpose|swap\w+|(un)?squeeze|resize\w*|reshape|flatten|as_strided|set|cast|full)_")


class Suspect(NamedTuple):
    """A call that has raised, which the program may yet deal with."""

    error: BaseException
    failed: FailedCall
    in_thread: bool = False  # other than the main one


class CaptureListener(Listener):
    """The listener that labels each call's results, and keeps the record of each call that raises."""

    asks_for_declared_names = True

    def __init__(self, recorder: Recorder, watch: Watch) -> None:
        self._recorder, self._hooks, self._journal = recorder, recorder.hooks, recorder.journal
        self._watch = watch
        self.origins = Origins(self._hooks)
        path = os.path.join(self._journal.folder, LAST_CALL)
        self._last_call = os.open(path, os.O_WRONLY | os.O_CREAT) if watch.crash else None
        self._crash_lines = frozenset(watch.crash_lines)
        self._announced = False  # whether that file holds a call
        self._count = 0
        self._failed_at = 0  # the count at the last failure
        self._suspects: list[Suspect] = []
        self._in_backward: RecordedCall | None = None  # the call whose backward is running

    @property
    def last_error(self) -> BaseException | None:
        """What the last call raised, if it did."""
        return self._suspects[-1].error if self._suspects and self._failed_at == self._count else None

    def culprit(self, error: BaseException) -> FailedCall | None:
        """Return the call whose exception ended the program. One that the program went on from is not it."""
        chain, loader_failure = failures.chain(error), self._hooks.loader_failure
        from_loader = loader_failure and loader_failure in str(error)
        for raised, failed, in_thread in reversed(self._suspects):
            explains = raised is error or (raised in chain and (error.__cause__ or str(raised) in str(error)))
            if explains or (in_thread and from_loader):
                return failed
        return None

    def describe(self, array: Any) -> RecordedArray:
        return self.origins.describe(array)

    def _describe_with_values(self, array: Any) -> RecordedArray:
        described = self.describe(array)
        if not 0 < element_count(described.shape) <= MOST_READ:
            return described
        return described._replace(summary=self._extremes(array))

    def _extremes(self, array: Any) -> ValueSummary | None:
        """Return an operand's least and greatest value, which are NaN if it has one. None if they cannot be read."""
        hooks = self._hooks
        if not isinstance(array, np.ndarray):
            try:
                array = hooks.values(array) if hooks.is_readable and hooks.facts(array) else None
            except (RuntimeError, OSError):  # as after a failed assertion on a GPU
                return None
        if array is None or array.dtype.kind not in "iuf":
            return None
        return ValueSummary(low=array.min().item(), high=array.max().item())

    def before_call(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> AfterCall | None:
        """Label the call's operands, so that its results can inherit their origins."""
        caller, origins = sys._getframe(CALLER_DEPTH), self.origins
        self._count += 1
        self._journal.calls += 1
        if self._count < CALLS_PER_COUNT or not self._count % CALLS_PER_COUNT:
            self._journal.write()
        progress = tracer.progress_of(caller) if caller.f_trace else None
        aside = not self._watch.optimizer and failures.is_an_optimizers(caller)
        idle = aside or (not progress and _makes_nothing(callee.name))  # no origin can depend on it
        arrays = [] if idle else origins.finder.arrays((*arguments, *keywords.values()))
        inputs = [origins.label(array, progress) for array in arrays]
        may_crash = self._last_call is not None and (not self._crash_lines or caller.f_lineno in self._crash_lines)
        if may_crash or self._announced:
            self._announce(self._record(callee, arguments, keywords, caller) if may_crash else None)
        follows = self._watch.backward and not aside
        if idle and not follows:
            return None

        def after_call(result: Any) -> None:
            made = [] if idle else origins.after_call(callee.name, caller, inputs, result)
            if progress:
                progress.add(made)
            if follows:
                self._follow(callee, arguments, keywords, caller, result)

        return after_call

    def call_failed(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords, error: Exception) -> None:
        frame = sys._getframe()
        call = self._record(callee, arguments, keywords, frame, self._describe_with_values)
        parts = [self._record(callee, part, keywords, frame) for part in self._parts(callee, arguments)]
        self._suspect(error, FailedCall(call, parts=parts))

    def after_backward(self, gradients: Iterable[tuple[Any, Any]]) -> None:
        self._in_backward = None
        self.origins.gradients.settle()

    def backward_failed(self, error: Exception) -> None:
        if self._suspects and _is_passed_on(self._suspects[-1], error):
            self._suspects[-1] = Suspect(error, self._suspects[-1].failed)
        elif self._in_backward:
            self._suspect(error, FailedCall(self._in_backward))
        self.after_backward(())

    def _record(
        self,
        callee: Callee,
        arguments: tuple[Any, ...],
        keywords: Keywords,
        frame: FrameType,
        describe: Describe | None = None,
    ) -> RecordedCall:
        call = self._recorder.record(callee, arguments, keywords, frame, describe)
        return call._replace(place=callers.place_of(frame))

    def _parts(self, callee: Callee, arguments: tuple[Any, ...]) -> list[tuple[Any, ...]]:
        """Return, for a call over lists of parameters, the arguments for one parameter of each kind."""
        is_over_lists = re.match(self._hooks.over_lists, callee.name)
        if not (is_over_lists and arguments and isinstance(arguments[0], (list, tuple))):
            return []
        count = len(arguments[0])
        parts: dict[Hashable, tuple[Any, ...]] = {}
        for number in range(count):
            own = tuple(
                each[number : number + 1] if isinstance(each, (list, tuple)) and len(each) == count else each
                for each in arguments
            )
            labels = [self.origins.label(each, None) for each in self.origins.finder.arrays(own)]
            parts.setdefault(tuple((each.dtype, each.strided, each.shape == labels[0].shape) for each in labels), own)
        return list(parts.values())[:MOST_ITEMS]

    def _follow(
        self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords, caller: FrameType, result: Any
    ) -> None:
        """Hook a call's results. A hook runs just before its call's backward, so the last to run is the culprit's."""
        if self._in_backward:
            self._announce(self._in_backward)
        several = isinstance(result, (tuple, list))
        numbered = enumerate(result[:MOST_ITEMS] if several else [result])
        results = [(number, each) for number, each in numbered if self._flows(each) and not self._is_hooked(each)]
        if not results:
            return
        call = self._record(callee, arguments, keywords, caller)
        if several:
            call = call._replace(several=True)
        use = Use(origin_of(call.place), [])
        for operand in filter(self._flows, self.origins.finder.arrays((*arguments, *keywords.values()))):
            if not (self._is_hooked(operand) or any(operand is each for _, each in results)):
                self._hook(operand, Use(None, []))  # as a custom function's result
            uses = self.origins.label(operand, None).uses
            if uses is not None:
                uses.append(use)
        for number, each in results:
            self._hook(each, use, call, number)

    def _flows(self, value: Any) -> bool:
        return self._hooks.emitter.is_concrete(value) and self._hooks.is_hookable(value)

    def _is_hooked(self, tensor: Any) -> bool:
        """Whether it has a hook since it was last written to. A call that returns it untouched has no backward."""
        return self.origins.label(tensor, None).version == self._hooks.version_of(tensor)

    def _hook(self, tensor: Any, made_by: Use, call: RecordedCall | None = None, number: int = 0) -> None:
        """Follow the gradient of a tensor, which is the result with this number of `call`, if that is known."""
        uses: list[Use] = []
        label = self.origins.label(tensor, None)
        label.uses, label.version = uses, self._hooks.version_of(tensor)
        dtype_origin = label.dtype_origin

        def entering(gradient: Any) -> None:
            self._in_backward = None
            if self._hooks.emitter.is_concrete(gradient):
                arrived = self.origins.gradients.arrive(gradient, dtype_origin, uses)
                made_by.incoming[:] = [*made_by.incoming[-MOST_ITEMS:], arrived]
                if call:
                    described = self.origins.describe(gradient, arrived)
                    self._in_backward = call._replace(gradient=Gradient(described, number))
            self._announce(self._in_backward)

        self._recorder.follow(tensor, entering)

    def _suspect(self, error: BaseException, failed: FailedCall) -> None:
        """Keep a call that has raised, in case its exception ends the program."""
        told = CallError(type(error).__name__, clip(str(error)))
        failed = failed._replace(error=told, in_backward=bool(self._recorder.backward_passes))
        in_thread = threading.current_thread() is not threading.main_thread()
        self._suspects = [*self._suspects, Suspect(error, failed, in_thread)][-MOST_FAILURES:]
        self._failed_at = self._count

    def _announce(self, call: RecordedCall | None) -> None:
        """Put a call on disk before it is made, since a crash leaves no later chance."""
        if self._last_call is not None:
            self._announced = call is not None
            os.pwrite(self._last_call, wire.dumps(call).encode() + b"\n", 0)


def _is_passed_on(suspect: Suspect, error: Exception) -> bool:
    """Whether a backward pass raised what an operator did in a custom backward. Some releases raise that anew."""
    own = suspect.failed.error
    is_quoted = suspect.failed.in_backward and own and own.text and own.text.strip()[:80] in str(error)
    return suspect.error is error or bool(is_quoted)


@functools.lru_cache(maxsize=None)
def _makes_nothing(name: str) -> bool:
    """Whether it only reads numbers, or writes to a tensor whose form it leaves as it was."""
    return bool(MAKES_NOTHING.fullmatch(name)) and not RESHAPES.match(name)
