"""Note each new kind of call, where it is made, and in which layouts its gradients arrive."""

from __future__ import annotations

import functools
import hashlib
import inspect
import re
import sys
import weakref
from dataclasses import dataclass, field
from typing import Any, Callable, Hashable, Iterable

import numpy as np

from ....frameworks import hooks
from ....frameworks.wrapping import Callee
from ....model import wire
from ....model.code_copy import Uncopyable
from ....model.recorded_call import Gradient, Place, RecordedArray, RecordedCall, RecordedResult
from ...copier.copier import Copier
from .. import callers
from ..journal import Journal
from ..records import CallWriter, facts_of
from . import accidents, summaries
from .kinds import Kinds

MOST_FOLLOWED = 1000  # calls of a kind, while none of their gradients has come back
MOST_PLACED = 60  # calls of a kind, or their gradients, after which it is let pass
MOST_READ = 5  # calls of a kind whose values are looked at for accidents
MOST_RESULTS = 4
MOST_PASSES = 5  # backward passes after which the parameters are looked at
GIVES_DATA = re.compile(r"numpy|tolist|item")


@dataclass
class Kind:
    id: str | None = None  # None until a call of it has returned
    calls: int = 0
    gradients: int = 0
    followed: bool = True
    told: set[Hashable] = field(default_factory=set)


class Watcher:
    def __init__(self, framework: str, journal: Journal) -> None:
        self._framework, self._journal = framework, journal
        self._tap = tap = hooks.create(framework)
        self._sorter = Kinds(tap)
        self._writer = CallWriter(tap.adapter, self._describe)
        self._kinds: dict[Hashable, Kind] = {}
        self._parameters: dict[int, tuple[Callable[[], Any], Place]] = {}
        self._passes = 0
        self._warned: set[Hashable] = set()

    def start(self) -> None:
        self._tap.install(hooks.Listener(self._on_call, self._on_backward, self._on_unseen))

    def _on_call(self, callee: Callee, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        journal = self._journal
        finish = None
        try:
            finish = None if journal.faulted else self._before(callee, arguments, keywords)
        except Exception:
            journal.fault()
        result = callee.function(*arguments, **keywords)
        if finish:
            with journal.own_work(), self._tap.unwatched(), np.errstate(all="ignore"):
                finish(result)
        return result

    def _before(
        self, callee: Callee, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Callable[[Any], None] | None:
        """Gives what is to be done with the result, which for most calls is nothing."""
        tap = self._tap
        arrays: list[Any] = []
        state = tap.state()
        if state.obstacle:
            self._on_unseen(state.obstacle)
            return None
        key = callee.prefix, callee.name, callee.owner, state, *keywords
        key += (self._sorter.of((*arguments, *keywords.values()), arrays),)
        if not arrays:
            return None
        self._journal.calls += 1
        kind = self._kinds.get(key) or self._kinds.setdefault(key, Kind())
        if not kind.followed:
            return None
        with tap.unwatched(), np.errstate(all="ignore"):
            plain = all(isinstance(each, np.ndarray) or tap.facts(each) for each in arrays)
            if not plain and any(map(tap.is_blank, arrays)):
                kind.followed = False
                return None
            record = self._record(callee, arguments, keywords, state) if kind.id is None and plain else None
            writes = tap.writes(callee.name, keywords)
            reads = plain and kind.calls < MOST_READ
            source = accidents.source_of(tap, callee.name, arguments) if reads else None

        def finish(result: Any) -> None:
            several = isinstance(result, (tuple, list))
            parts = enumerate(result[:MOST_RESULTS] if several else [result])
            results = {number: each for number, each in parts if isinstance(each, tap.tensor_class)}
            if not (results or writes or GIVES_DATA.fullmatch(callee.name)):
                kind.followed = False
                return
            if not (plain and all(map(tap.facts, results.values()))):
                kind.followed = False
                self._on_unseen(hooks.NOT_PLAIN)
                return
            caller = callers.of(sys._getframe(), tap.layer_class)
            if record:
                self._introduce(kind, record, results, several)
            self._tell(kind, caller)
            if reads:
                self._warn(
                    callee.name, caller, accidents.wiped_out(tap, callee.name, arguments, keywords, source, result)
                )
            flowing = {number: each for number, each in results.items() if state.records and tap.flows(each)}
            for number, each in flowing.items():
                if not any(each is operand for operand in arrays) or writes:
                    tap.hook(each, self._receiver(kind, caller, number))
            for each in filter(tap.is_parameter, arrays if state.records else ()):
                self._parameters.setdefault(id(each), (weakref.ref(each), caller))
            kind.calls += 1
            kind.followed = kind.gradients < MOST_PLACED and kind.calls < (MOST_FOLLOWED if flowing else MOST_PLACED)

        return finish

    def _record(
        self, callee: Callee, arguments: tuple[Any, ...], keywords: dict[str, Any], state: hooks.State
    ) -> RecordedCall:
        record = (self._custom_call if callee.owner else self._writer.call)(callee, arguments, keywords)
        names = _parameters_of(callee.owner)[: len(arguments)] if isinstance(callee.owner, type) else record.parameters
        return record._replace(
            parameters=[*names, *callers.names_for(arguments[len(names) :], sys._getframe(), len(names))],
            custom=bool(callee.owner),
            records_graph=state.records,
            autocast=state.autocast,
            writes=self._tap.writes(callee.name, keywords),
        )

    def _custom_call(self, callee: Callee, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> RecordedCall:
        """With a copy of the user's code. A text among the arguments goes into the copy, which knows to withhold it."""
        copier = Copier(self._tap.adapter)
        record = self._writer.call(callee, arguments, keywords, functools.partial(copier.name_for, "text"))
        try:
            self._tap.copy_owner(callee.owner, copier)
        except Uncopyable as error:
            return record._replace(obstacle=str(error))
        return record._replace(copy=copier.result())

    def _describe(self, array: Any) -> RecordedArray:
        facts = None if isinstance(array, np.ndarray) else self._tap.facts(array)
        summary = summaries.of(self._tap.values(array, partly=True))
        return facts_of(self._tap.emitter, array)._replace(offset=bool(facts and facts[2]), summary=summary)

    def _introduce(self, kind: Kind, record: RecordedCall, results: dict[int, Any], several: bool) -> None:
        told = [
            RecordedResult(number, self._tap.emitter.dtype(each), list(map(int, each.shape)))
            for number, each in results.items()
        ]
        record = record._replace(results=told, several=several)
        kind.id = hashlib.sha256(wire.dumps(record).encode()).hexdigest()[:16]
        self._journal.write("kind", id=kind.id, record=record)

    def _tell(self, kind: Kind, caller: Place, layout: Hashable = None, **backward: Any) -> None:
        if (caller, layout) not in kind.told:
            kind.told.add((caller, layout))
            self._journal.write("call", id=kind.id, caller=caller, **backward)

    def _receiver(self, kind: Kind, caller: Place, number: int) -> Callable[[Any], None]:
        def receive(gradient: Any) -> None:
            kind.gradients += 1
            with self._journal.own_work(), self._tap.unwatched():
                if isinstance(gradient, self._tap.tensor_class) and self._tap.facts(gradient):
                    layout = number, self._sorter.layout(gradient)
                    self._tell(kind, caller, layout, gradient=Gradient(facts_of(self._tap.emitter, gradient), number))

        return receive

    def _on_backward(self, gradients: Iterable[tuple[Any, Any]]) -> None:
        """`gradients` are those that were returned, with their parameters, and not stored in them."""
        self._passes += 1
        if self._passes > MOST_PASSES or self._journal.faulted:
            return
        with self._journal.own_work(), self._tap.unwatched():
            here = callers.of(sys._getframe())
            for parameter, gradient in gradients:
                self._warn("backward", here, accidents.gradient_dtype(self._tap, parameter, gradient))
            for reference, caller in list(self._parameters.values()):
                parameter = reference()
                if parameter is not None:
                    self._warn("backward", caller, accidents.gradient_dtype(self._tap, parameter, parameter.grad))

    def _warn(self, op: str, caller: Place, message: str | None) -> None:
        if message and (op, caller.line) not in self._warned:
            self._warned.add((op, caller.line))
            self._journal.write("warning", op=op.strip("_"), caller=caller, message=message)

    def _on_unseen(self, what: str) -> None:
        if what not in self._warned:
            self._warned.add(what)
            self._journal.write("unseen", what=what)


def _parameters_of(custom: Any) -> list[str]:
    """Those of its `forward`, less the context."""
    given = inspect.signature(custom.forward).parameters.values()
    names = [each.name for each in given if each.kind == each.POSITIONAL_OR_KEYWORD]
    return names if "setup_context" in vars(custom) else names[1:]
