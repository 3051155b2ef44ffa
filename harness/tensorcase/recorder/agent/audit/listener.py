"""An audit's listener. It notes each new kind of call, where it is made, and in which layouts its gradients arrive."""

from __future__ import annotations

import hashlib
import re
import sys
import weakref
from dataclasses import dataclass, field
from typing import Any, Callable, Hashable, Iterable

import numpy as np

from ....frameworks.wrappers import Callee, Keywords
from ....model import wire
from ....model.events import Accident, KindSeen, NewKind
from ....model.recorded_call import CallSite, Gradient, RecordedArray, RecordedCall, RecordedResult
from .. import callers
from ..call_writer import describe_array
from ..recorder import AfterCall, Listener, Recorder
from . import accidents, summaries
from .kinds import Kinds

MOST_FOLLOWED = 1000  # calls of a kind, while none of their gradients has come back
MOST_PLACED = 60  # calls of a kind, or their gradients, after which it is let pass
MOST_READ = 5  # calls of a kind whose values are looked at for accidents
MOST_RESULTS = 4
MOST_PASSES = 5  # backward passes after which the parameters are looked at
GIVES_DATA = re.compile(r"numpy|tolist|item")
NOT_PLAIN = "calls on sparse, quantized, fake or subclassed tensors"


@dataclass
class CallKind:
    """What has been seen of one kind of call."""

    id: str = ""  # empty until a call of it has returned
    calls: int = 0
    gradients: int = 0
    followed: bool = True
    told: set[Hashable] = field(default_factory=set)  # its places, and the layouts of its gradients at each


class AuditListener(Listener):
    """The listener that writes each new kind of call to the journal, and soon stops following a known one."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._hooks, self._journal = recorder, recorder.hooks, recorder.journal
        self._sorter = Kinds(self._hooks)
        self._kinds: dict[Hashable, CallKind] = {}
        # By id: a weak reference, and the first use.
        self._parameters: dict[int, tuple[Callable[[], Any], CallSite]] = {}
        self._passes = 0
        self._warned: set[Hashable] = set()

    def describe(self, array: Any) -> RecordedArray:
        hooks = self._hooks
        facts = None if isinstance(array, np.ndarray) else hooks.facts(array)
        summary = summaries.of(accidents.values_of(hooks, array, partly=True))
        return describe_array(hooks.emitter, array)._replace(offset=bool(facts and facts[2]), summary=summary)

    def before_call(self, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords) -> AfterCall | None:
        """Count a call and sort it. Most are of a kind that is no longer followed."""
        hooks = self._hooks
        obstacle = hooks.obstacle()
        if obstacle:
            self._recorder.on_unseen(obstacle)
            return None
        arrays: list[Any] = []
        form = self._sorter.of((*arguments, *keywords.values()), arrays)
        if not arrays:
            return None
        self._journal.calls += 1
        key = callee.prefix, callee.name, callee.owner, hooks.records_graph(), hooks.autocast(), form, *keywords
        kind = self._kinds.get(key)
        if kind is None:
            kind = self._kinds.setdefault(key, CallKind())  # another thread may have added it meanwhile
        return self._follow(kind, callee, arguments, keywords, arrays) if kind.followed else None

    def _follow(
        self, kind: CallKind, callee: Callee, arguments: tuple[Any, ...], keywords: Keywords, arrays: list[Any]
    ) -> AfterCall | None:
        """Record a call of a kind that is still followed, and return what deals with its result.

        The operands are read before the call, since it may write to them.
        """
        hooks = self._hooks
        with hooks.unwatched(), np.errstate(all="ignore"):
            plain = all(isinstance(each, np.ndarray) or hooks.facts(each) for each in arrays)
            if not plain and any(map(hooks.is_blank, arrays)):
                kind.followed = False
                return None
            is_new = plain and not kind.id
            call = self._recorder.record(callee, arguments, keywords, sys._getframe()) if is_new else None
            writes, records_graph = hooks.writes(callee.name, keywords), hooks.records_graph()
            reads = plain and kind.calls < MOST_READ
            source = accidents.source_of(hooks, callee.name, arguments) if reads else None

        def after_call(result: Any) -> None:
            several = isinstance(result, (tuple, list))
            parts = enumerate(result[:MOST_RESULTS] if several else [result])
            results = [(number, each) for number, each in parts if isinstance(each, hooks.tensor_class)]
            if not (results or writes or GIVES_DATA.fullmatch(callee.name)):
                kind.followed = False
                return
            if not (plain and all(hooks.facts(each) for _, each in results)):
                kind.followed = False
                self._recorder.on_unseen(NOT_PLAIN)
                return
            place = callers.place_of(sys._getframe(), hooks)
            if call:
                self._introduce(kind, call._replace(results=self._described(results), several=several), place)
            self._tell(kind, place)
            if reads:
                with np.errstate(all="ignore"):
                    message = accidents.wiped_out(hooks, callee.name, arguments, keywords, source, result)
                self._warn(callee.name, place, message)
            flowing = [(number, each) for number, each in results if records_graph and hooks.is_hookable(each)]
            for number, each in flowing:
                if writes or not any(each is operand for operand in arrays):
                    self._recorder.follow(each, self._receiver(kind, place, number))
            for each in filter(hooks.is_parameter, arrays if records_graph else ()):
                self._parameters.setdefault(id(each), (weakref.ref(each), place))
            kind.calls += 1
            most_calls = MOST_FOLLOWED if flowing else MOST_PLACED
            kind.followed = kind.gradients < MOST_PLACED and kind.calls < most_calls

        return after_call

    def _described(self, results: Iterable[tuple[int, Any]]) -> list[RecordedResult]:
        """Describe a call's tensors, each of which comes after its number among the results."""
        dtype = self._hooks.emitter.dtype
        return [RecordedResult(number, dtype(each), list(map(int, each.shape))) for number, each in results]

    def _introduce(self, kind: CallKind, call: RecordedCall, place: CallSite) -> None:
        """Give a kind its id, which is the same in each process that makes the same call, wherever it does."""
        kind.id = hashlib.sha256(wire.dumps(call).encode()).hexdigest()[:16]
        self._journal.write(NewKind(kind.id, call._replace(place=place)))

    def _tell(self, kind: CallKind, place: CallSite, layout: Hashable = None, gradient: Gradient | None = None) -> None:
        """Write that a kind was seen at this place, or its gradient in this layout, unless that is known."""
        if (place, layout) not in kind.told:
            kind.told.add((place, layout))
            self._journal.write(KindSeen(kind.id, place, gradient))

    def _receiver(self, kind: CallKind, place: CallSite, number: int) -> Callable[[Any], None]:
        """Return what notes the gradient of the result with this number."""
        hooks = self._hooks

        def receive(gradient: Any) -> None:
            kind.gradients += 1
            if isinstance(gradient, hooks.tensor_class) and hooks.facts(gradient):
                layout = number, self._sorter.layout(gradient)
                self._tell(kind, place, layout, Gradient(describe_array(hooks.emitter, gradient), number))

        return receive

    def after_backward(self, gradients: Iterable[tuple[Any, Any]]) -> None:
        """Warn of each parameter whose gradient has another dtype."""
        self._passes += 1
        if self._passes > MOST_PASSES:
            return
        here = callers.place_of(sys._getframe())
        for parameter, gradient in gradients:
            self._warn("backward", here, accidents.gradient_dtype(self._hooks, parameter, gradient))
        for reference, place in list(self._parameters.values()):
            parameter = reference()
            if parameter is not None:
                self._warn("backward", place, accidents.gradient_dtype(self._hooks, parameter, parameter.grad))

    def _warn(self, op: str, place: CallSite, message: str | None) -> None:
        """Write an accident, if there is one, once for each operator and line."""
        if message and (op, place.line) not in self._warned:
            self._warned.add((op, place.line))
            self._journal.write(Accident(op.strip("_"), place, message))
