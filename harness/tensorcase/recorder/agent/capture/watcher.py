"""Wrap a framework's operators, so that the one which fails, forward or backward, is known with its operands.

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
from typing import Any, Callable

from ....frameworks import Adapter, wrapping
from ....frameworks.wrapping import Callee
from ....model import wire
from ....model.recorded_call import CallError, FailedCall, Gradient, RecordedCall
from ....runtime.worker.exceptions import clip
from ..journal import Journal
from ..records import MOST_ITEMS
from ..request import COUNT, LAST_CALL, Watch
from . import failures
from . import tracer as tracing
from .gradients import Use
from .labels import origin_of
from .origins import Origins
from .recording import Recording

CALLS_PER_COUNT = 200  # between two writes of their number, from which the controller shows progress
PAUSES_TRACING = sys.version_info < (3, 12)  # later, each pause would have all running code instrumented anew
MAKES_NOTHING = re.compile(r"item|tolist|\w*[^_]_|__(setitem|iadd|isub|imul|itruediv)__")
RESHAPES = re.compile(r"(t|transpose|swap\w+|(un)?squeeze|resize\w*|reshape|flatten|as_strided|set|cast|full)_")


class Watcher:
    def __init__(self, adapter: Adapter, watch: Watch, journal: Journal) -> None:
        adapter.load_for_capture()
        self._adapter, self._emitter, self._journal = adapter, adapter.emitter(), journal
        self._follows_backward, self._follows_optimizer = watch.backward, watch.optimizer
        self._last_call = self._open(LAST_CALL) if watch.crash else None
        self._crash_lines, self._announced = frozenset(watch.crash_lines), False
        self._count_file, self._count = self._open(COUNT), 0
        self._failed_at = 0  # the count at the last failure
        self._state = tracing.State()
        self._failures: list[tuple[BaseException, FailedCall, bool]] = []
        self._in_backward: RecordedCall | None = None
        self._backward_passes = 0  # that are under way
        self._origins = Origins(adapter)
        self._recording = Recording(adapter, self._origins)
        wrapping.wrap([*adapter.operators_to_watch(), *adapter.private_operators()], self._on_call)
        wrapping.wrap([(owner, "", [name]) for owner, name in adapter.backward_functions()], self._on_backward)
        for loader in adapter.loaders():
            loader.__iter__ = _in_this_process(loader.__iter__)
        tracing.Tracer(self._origins, self._state, self._on_fault).start()

    def _open(self, name: str) -> int:
        return os.open(os.path.join(self._journal.folder, name), os.O_WRONLY | os.O_CREAT)

    def _on_fault(self) -> None:
        """An exception of our own ends the watching."""
        sys.settrace(None)
        self._journal.fault()

    @property
    def last_error(self) -> BaseException | None:
        """What the last call raised, if it did."""
        return self._failures[-1][0] if self._failures and self._failed_at == self._count else None

    def culprit(self, error: BaseException) -> FailedCall | None:
        """The call whose exception ended the script. One that the script handled and went on from is not it."""
        chain = failures.chain(error)
        from_loader = "reader raises an exception" in str(error)  # all that Paddle says of its loader's thread
        for raised, call, in_thread in reversed(self._failures):
            explains = raised is error or (raised in chain and (error.__cause__ or str(raised) in str(error)))
            if explains or (in_thread and from_loader):
                return call
        return None

    def _on_call(self, callee: Callee, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        state = self._state
        if state.busy or self._journal.faulted:  # only the outermost call is the user's
            return callee.function(*arguments, **keywords)
        caller, tracer, state.busy = sys._getframe(2), sys.gettrace() if PAUSES_TRACING else None, True
        if tracer:
            sys.settrace(None)
        try:
            return self._watch(callee, arguments, keywords, caller)
        finally:
            state.busy = False
            if tracer:
                sys.settrace(tracer)

    def _watch(self, callee: Callee, arguments: tuple[Any, ...], keywords: dict[str, Any], caller: FrameType) -> Any:
        origins, in_operator = self._origins, False
        try:
            self._count += 1
            if self._count < CALLS_PER_COUNT or not self._count % CALLS_PER_COUNT:
                os.pwrite(self._count_file, b"%d" % self._count, 0)
            progress = tracing.progress_of(caller) if caller.f_trace else None
            aside = not self._follows_optimizer and failures.is_an_optimizers(caller)
            idle = aside or (not progress and _makes_nothing(callee.name))  # no origin can depend on it
            arrays = [] if idle else origins.finder.arrays((*arguments, *keywords.values()))
            inputs = [origins.label(array, progress) for array in arrays]
            may_crash = self._last_call is not None and (not self._crash_lines or caller.f_lineno in self._crash_lines)
            if may_crash or self._announced:
                self._announce(self._recording.call(callee, arguments, keywords, caller) if may_crash else None)
            in_operator = True
            result = callee.function(*arguments, **keywords)
            self._adapter.finish(result)
            in_operator = False
            made = [] if idle else origins.after_call(callee.name, caller, inputs, result)
            if progress:
                progress.add(made)
            if self._follows_backward and not aside:
                self._follow(callee, arguments, keywords, caller, result)
            return result
        except Exception as error:
            if not in_operator:
                self._on_fault()
            try:
                self._note(error, self._recording.failure(callee, arguments, keywords, caller))
            except Exception:
                self._on_fault()
            raise

    def _on_backward(self, callee: Callee, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        self._backward_passes += 1
        try:
            return callee.function(*arguments, **keywords)
        except Exception as error:
            self._blame_backward(error)
            raise
        finally:
            self._backward_passes -= 1
            self._in_backward = None
            self._origins.gradients.settle()

    def _blame_backward(self, error: Exception) -> None:
        """An operator that failed in a custom backward has been noted. Paddle and old torch raise its error anew."""
        if self._failures:
            raised, failed, _ = self._failures[-1]
            text = failed.error.text if failed.error and failed.in_backward else ""
            if raised is error or (text and text.strip()[:80] in str(error)):
                self._failures[-1] = error, failed, False
                return
        if self._in_backward:
            self._note(error, FailedCall(self._in_backward))

    def _follow(
        self, callee: Callee, arguments: tuple[Any, ...], keywords: dict[str, Any], caller: FrameType, result: Any
    ) -> None:
        """A result's hook runs just before its operator's backward does, so the last to run is the failing one's."""
        if self._in_backward:
            self._announce(self._in_backward)
        several = isinstance(result, (tuple, list))
        numbered = enumerate(result[:MOST_ITEMS] if several else [result])
        results = [(number, each) for number, each in numbered if self._flows(each) and not self._is_hooked(each)]
        if not results:
            return
        call = self._recording.call(callee, arguments, keywords, caller)
        use = Use(origin_of(call.place), [])
        for operand in filter(self._flows, self._origins.finder.arrays((*arguments, *keywords.values()))):
            if not (self._is_hooked(operand) or any(operand is each for _, each in results)):
                self._hook(operand, None, Use(None, []))  # as a custom function's result
            uses = self._origins.label(operand, None).uses
            if uses is not None:
                uses.append(use)
        for number, each in results:
            self._hook(each, call._replace(several=several), use, number)

    def _flows(self, value: Any) -> bool:
        return self._emitter.is_concrete(value) and self._adapter.is_hookable(value)

    def _is_hooked(self, tensor: Any) -> bool:
        """A call that returns its operand untouched has no backward of its own."""
        return self._origins.label(tensor, None).writes == self._adapter.writes_to(tensor)

    def _hook(self, tensor: Any, call: RecordedCall | None, made_by: Use, number: int = 0) -> None:
        label = self._origins.label(tensor, None)
        uses: list[Use] = []
        label.uses, label.writes, dtype_origin = uses, self._adapter.writes_to(tensor), label.dtype_origin

        def entering(gradient: Any) -> None:
            busy, self._state.busy = self._state.busy, True
            try:
                self._in_backward = None
                if self._emitter.is_concrete(gradient):
                    arrived = self._origins.gradients.arrive(gradient, dtype_origin, uses)
                    made_by.incoming[:] = [*made_by.incoming[-MOST_ITEMS:], arrived]
                    if call:
                        self._in_backward = call._replace(
                            gradient=Gradient(self._origins.describe(gradient, arrived), number)
                        )
                self._announce(self._in_backward)
            except Exception:
                self._on_fault()
            finally:
                self._state.busy = busy

        tensor.register_hook(entering)

    def _note(self, error: BaseException, call: FailedCall) -> None:
        in_thread = threading.current_thread() is not threading.main_thread()
        call = call._replace(
            error=CallError(type(error).__name__, clip(str(error))), in_backward=bool(self._backward_passes)
        )
        self._failures = [*self._failures[-20:], (error, call, in_thread)]
        self._failed_at = self._count

    def _announce(self, call: RecordedCall | None) -> None:
        """On disk before the call is made, since a crash leaves no later chance."""
        if self._last_call is not None:
            self._announced = call is not None
            os.pwrite(self._last_call, wire.dumps(call).encode() + b"\n", 0)


@functools.lru_cache(maxsize=None)
def _makes_nothing(name: str) -> bool:
    """Whether it only reads numbers, or writes to a tensor whose form it leaves as it was."""
    return bool(MAKES_NOTHING.fullmatch(name)) and not RESHAPES.match(name)


def _in_this_process(iterate: Callable[..., Any]) -> Callable[..., Any]:
    """A loader's workers would take their operands, and those operands' origins, with them."""

    def watched(loader: Any) -> Any:
        vars(loader).update(num_workers=0, timeout=0)
        return iterate(loader)

    return watched
