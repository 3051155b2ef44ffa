"""The first side. It runs as it would alone, and sends each result, gradient and step to the second."""

from __future__ import annotations

import functools
import itertools
from typing import Any, Callable

from ....frameworks.steering import Steering
from ....frameworks.training import Optimizer
from ....model import wire
from ....model.recorded_call import CallSite
from ..call_writer import CallWriter, describe_array
from ..journal import Journal
from ..request import Role
from . import randomness, side
from .calls import Call
from .channel import Writer
from .marks import Marks, WeightTable
from .records import BackwardBegan, BackwardEnded, Called, Dropout, Ended, Part, SentGradient, Stepped, Value
from .side import AfterCall, Reached, SideRun

MOST_KINDS = 20_000  # of call, that are remembered


class Sent:
    """A tensor that the second side has been told of."""

    __slots__ = ("is_trained", "uses", "value", "version")

    def __init__(self, value: Value, *, is_trained: bool) -> None:
        self.value, self.uses = value, 0
        self.is_trained = is_trained  # it is computed from a weight that needs a gradient
        self.version: Any = None  # of a weight, when its values were last sent


class Leader(SideRun):
    """The run that the other is held to."""

    def __init__(self, steering: Steering, journal: Journal, side: Role) -> None:
        super().__init__(steering, journal, side)
        self._writer = Writer(side.pipe, side.memory)
        self._tokens = itertools.count(1)
        self._marks: Marks[Sent] = Marks(steering)
        self._weights: WeightTable[Sent] = WeightTable(steering)
        self._draws: dict[Any, bool] = {}  # whether each kind of call uses the generator
        self._records: dict[Any, str] = {}
        self._call_writer = CallWriter(self.hooks, declared_names=True, most_items=16)

    def close(self) -> None:
        self._writer.close()

    def _has_used(self, weight: Any) -> bool:
        return self._weights.get(weight) is not None

    def _value(self, tensor: Any, token: int, *, is_weight: bool = False, is_tapped: bool = False) -> Value:
        """Put a tensor's values in the ring."""
        array = self.steering.values(tensor)
        shape = self.steering.shape(tensor) if array is None else array.shape
        return Value(token, self.steering.dtype(tensor), shape, self._writer.store(array), is_weight, is_tapped)

    # Calls.

    def _before_call(self, call: Call, dropout: Dropout | None) -> AfterCall:
        parts: list[Part] = []
        operands, marks = [], []
        # In a port, what goes into a layer or is read is sent again, since the other side may have come another way.
        is_checked = self.side.is_port and (call.is_layer or call.kind == "read")
        for position, tensor in enumerate(call.operands):
            if call.weights[position]:
                if not self._has_used(tensor):
                    is_fresh = bool(self.filled) and id(tensor) not in self.filled
                    parts += [each._replace(is_fresh=is_fresh) for each in call.parts(position)]
                mark, value = self._weight(tensor)
            else:
                mark, value = self._operand(tensor, again=is_checked)
            marks.append(mark)
            operands.append(value)
        kind = call.name, call.options
        state = self.steering.random_state() if self._draws.get(kind, True) else None
        record = self._record(call, operands) if self.side.is_port else ""

        def after(returned: Any) -> None:
            if kind not in self._draws:
                self._learn(kind, call, state)
            is_random = self._draws[kind]
            results = [self._result(call, each, marks) for each in call.results(returned)]
            if any(each.is_tapped for each in results):
                for mark in marks:
                    mark.uses += 1
            statistics = [self._value(call.operands[each], operands[each].token) for each in call.statistics]
            called = Called(
                call.name,
                call.kind,
                call.options,
                call.place,
                operands,
                results,
                parts=parts,
                statistics=statistics,
                outcome=call.outcome(returned),
                is_layer=call.is_layer,
                is_random=is_random,
                random_state=state if is_random else None,
                dropout=dropout,
                quiet_options=call.quiet_options() if self.side.is_port else {},
                has_gpu=self.has_gpu,
                record=record,
            )
            self._writer.send(called)

        return after

    def _learn(self, kind: Any, call: Call, state: bytes | None) -> None:
        """Note whether a kind of call is random, which it is if its name says so or it has moved the generator."""
        if len(self._draws) > MOST_KINDS:
            self._draws.clear()
        has_drawn = state != self.steering.random_state() and not call.drops_nothing
        self._draws[kind] = has_drawn or randomness.is_random(call)

    def _operand(self, tensor: Any, *, again: bool) -> tuple[Sent, Value]:
        mark = self._marks.get(tensor)
        if mark is None:
            value = self._value(tensor, next(self._tokens))
            mark = Sent(value._replace(block=None), is_trained=False)
            self._marks.put(tensor, mark)
            return mark, value
        return mark, self._value(tensor, mark.value.token) if again else mark.value

    def _weight(self, tensor: Any) -> tuple[Sent, Value]:
        """Return a weight's mark and value. It is sent again if it may have changed in a way that was not sent."""
        mark, version = self._weights.get(tensor), self._version(tensor)
        if mark is None:
            mark = Sent(Value(next(self._tokens), "", ()), is_trained=False)
            self._weights.put(tensor, mark)
        value = mark.value
        if mark.version != version:
            value = self._value(tensor, value.token, is_weight=True)
            mark.value, mark.version = value._replace(block=None), version
        mark.is_trained = self.steering.emitter.needs_grad(tensor)
        self.watch(tensor)
        return mark, value

    def _version(self, weight: Any) -> Any:
        return self.steering.version(weight), self.side.is_port and self.passes

    def _result(self, call: Call, tensor: Any, operands: list[Sent]) -> Value:
        weight = self._weights.get(tensor)
        if weight:
            if not call.writes:
                return weight.value
            weight.version = self._version(tensor)
            return self._value(tensor, weight.value.token, is_weight=True)
        mark = None if call.writes or "out" in call.keywords else self._marks.get(tensor)
        if mark and mark in operands:  # it has given an operand back
            return self._value(tensor, mark.value.token) if self.side.is_port else mark.value
        is_trained = any(each.is_trained for each in operands) and self.steering.flows(tensor)
        is_tapped = is_trained and (call.is_layer or not self.side.is_port)
        value = self._value(tensor, next(self._tokens), is_tapped=is_tapped)
        mark = Sent(Value(value.token, value.dtype, value.shape), is_trained=is_trained)
        if is_tapped:
            self.steering.tap(tensor, functools.partial(self.guarded, self._send_gradient, mark))
        self._marks.put(tensor, mark)
        return value

    def _record(self, call: Call, operands: list[Value]) -> str:
        key = call.name, call.options, tuple((each.dtype, each.shape) for each in operands)
        if key not in self._records:
            if len(self._records) > MOST_KINDS:
                self._records.clear()
            describe = functools.partial(describe_array, self.steering.emitter)
            is_plain = call.operands and not call.callee.owner
            record = is_plain and self._call_writer.write(call.callee, call.arguments, call.keywords, None, describe)
            self._records[key] = wire.dumps(record) if record else ""
        return self._records[key]

    # Backward passes and steps.

    def _before_backward(self, roots: list[Any], place: CallSite, stores: bool) -> None:
        values = [self._operand(each, again=True)[1] for each in roots]
        self._writer.send(BackwardBegan(values, place, stores))

    def _send_gradient(self, mark: Sent, gradient: Any) -> None:
        if gradient is not None:
            self._writer.send(SentGradient(self._value(gradient, mark.value.token), mark.uses))

    def _after_backward(self, reached: dict[int, Reached], stores: bool) -> None:
        for each in reached.values():
            mark = self._weights.get(each.weight)
            if mark:
                value = self._value(each.gradient, mark.value.token, is_weight=True)
                self._writer.send(SentGradient(value, keeps=each.keeps))
        self._writer.send(BackwardEnded())

    def _before_step(self, optimizer: Optimizer, place: CallSite) -> Callable[[], None]:
        def after() -> None:
            weights, settings = self.steering.weights_of(optimizer), side.shown_settings(self.steering, optimizer)
            least = self.steering.least_gradient(optimizer)
            self._writer.send(Stepped(optimizer.name, settings, place, len(weights), least))
            for weight in weights:
                mark = self._weights.get(weight)
                is_trained = bool(mark and mark.is_trained)
                self._writer.send(self._value(weight, mark.value.token if mark else 0, is_tapped=is_trained))
                if mark:
                    mark.version = self._version(weight)
            self._writer.flush()

        return after

    def _end(self, has_failed: bool) -> None:
        self._writer.send(Ended(has_failed))
        self._writer.flush()
