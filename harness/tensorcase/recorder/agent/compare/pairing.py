"""The search for the first side's call that stands for one of the second's, and for a tensor with the same values."""

from __future__ import annotations

import math
import re
from typing import Any, Iterator, NamedTuple

import numpy as np

from . import agreement
from .agreement import Allowance
from .context import Context, is_float
from .nodes import Mark, Node, Order
from .records import Called, Value
from .window import LAYERS_FAR_AHEAD, Entry

LOSS = re.compile("loss|entropy")


class Match(NamedTuple):
    """One of the first side's tensors, arranged as one of the second's."""

    entry: Entry
    value: Value
    order: Order
    array: Any
    distance: float


class Pairing:
    """The searches through the first side's calls."""

    def __init__(self, context: Context) -> None:
        self._context, self._window, self._steering = context, context.window, context.steering

    def next_in_line(self, node: Node) -> Entry | None:
        """Return the first side's next call, if it is this very one. Nearly all of one program's calls are."""
        entry, call = self._window.next(), node.call
        record = entry.record
        if type(record) is not Called or record.name != call.name or record.place.line != call.place.line:
            return None
        # Inside a library, two releases may write one thing with the same calls on other arguments.
        has_its_meaning = record.options == call.options or call.is_direct or call.traits.is_whole
        if len(record.operands) != len(node.marks) or not has_its_meaning:
            return None
        for mark, value in zip(node.marks, record.operands):
            is_new_to_both = value.block is not None and mark.node is None and not mark.token
            if mark.token != value.token and not is_new_to_both:
                return None
        return entry

    def by_weights(self, node: Node) -> Entry | None:
        """Return the first side's call of the same layer."""
        call = node.call
        token = next((mark.token for mark, is_weight in zip(node.marks, call.weights) if is_weight and mark.token), 0)
        found = []
        if token:
            self._window.skip_to_weights()
        for entry in self._window.untaken(LAYERS_FAR_AHEAD) if token else ():
            record = entry.record
            if _layer_kind(record.kind) == _layer_kind(call.kind) and any(
                each.token == token for each in record.operands
            ):
                if self.has_same_operands(node, record):
                    return entry
                found.append(entry)
        return next((each for each in found if each.number >= self._window.cursor), found[0] if found else None)

    def by_operands(self, node: Node) -> list[Entry]:
        """Return the first side's calls of the same kind on the same operands, those with the same options first."""
        call = node.call
        found = [
            entry
            for entry in self._window.untaken()
            if entry.record.kind == call.kind
            and not entry.record.dropout
            and self.has_same_operands(node, entry.record)
        ]
        return sorted(found, key=lambda each: (each.record.options != call.options, each.number < self._window.cursor))

    def by_line(self, node: Node) -> Entry | None:
        """Return the call that the same line of the same program has made on the first side."""
        call = node.call
        for entry in self._window.ahead():
            record = entry.record
            if not entry.is_taken and (record.name, record.place) == (call.name, call.place):
                return entry if len(record.operands) == len(call.operands) else None
        return None

    def draw(self, node: Node) -> Entry | None:
        """Return the first side's call that has drawn as many numbers, of the same kind if there is one."""
        if len(node.marks) > 1 or any(each.flow for each in node.marks):
            return None
        sizes = [agreement.count(shape) for _, shape in node.results]
        draws = [each for each in self._window.untaken(layers=0) if each.record.is_random and not each.has_weights]
        found = [each for each in draws if [agreement.count(value.shape) for value in each.record.results] == sizes]
        return next((each for each in found if each.record.kind == node.call.kind), found[0] if found else None)

    def reading(self, node: Node) -> Entry | None:
        """Return the first side's reading of a result that, like the one read here, agrees with nothing so far."""
        source, tensor, dtype_of = node.marks[0].node, node.call.operands[0], self._steering.dtype
        if not source or source.is_settled or not is_float(dtype_of(tensor)):
            return None
        if any(_counts(list(map(dtype_of, each.call.operands))) for each in source.unsettled()):
            return None
        size = agreement.count(node.call.shapes[0])
        for entry in self._window.untaken(layers=0):
            value = entry.record.operands[0] if entry.record.kind == "read" else None
            producer = value and self._window.producers.get(value.token)
            if value and producer and not producer.is_settled and is_float(value.dtype):
                records = [each.record for each in producer.unsettled()]
                is_a_count = any(_counts([each.dtype for each in record.operands]) for record in records)
                kinds = [*(each.kind for each in records), *(each.call.kind for each in source.unsettled())]
                # Two programs may log any two numbers, but each has one loss.
                is_telling = size > 1 or any(map(LOSS.search, kinds))
                if agreement.count(value.shape) == size and is_telling and not is_a_count:
                    return entry
        return None

    def has_same_operands(self, node: Node, record: Called) -> bool:
        """Whether two calls take the same data. Weights are paired apart."""
        ours, theirs = node.data(), [each for each in record.operands if not each.is_weight]
        if len(ours) != len(theirs):
            return False
        if not ours and not node.call.is_layer:
            return [mark.token for mark in node.marks] == [each.token for each in record.operands]
        return all(self.is_same(node.call.operands[at], node.marks[at], value) for at, value in zip(ours, theirs))

    def is_same(self, tensor: Any, mark: Mark, value: Value) -> bool:
        """Whether a tensor has the values of one of the first side's, in the same shape."""
        if not agreement.fit(self._steering.shape(tensor), value.shape):
            return False
        if mark.token == value.token and not mark.order:
            return True
        ours, theirs = self._steering.values(tensor), self._window.array(value)
        if ours is None or theirs is None or mark.node:
            return False
        enough = 0.0 if mark.token else self._enough(self._steering.dtype(tensor), value.dtype)
        return _is_promising(ours, theirs) and agreement.distance(ours, theirs.reshape(ours.shape)) <= enough

    def _enough(self, dtype: str, other: str) -> float:
        return Allowance.of(dtype, other, is_same_code=False, tf32=self._context.window.has_gpu).relative

    def same_values(self, ours: Any, dtype: str, kind: str = "") -> Match | None:
        """Return the first side's tensor that has these values, however it was computed and whatever its shape."""
        window, length, best, best_rank = self._window, None, None, None
        own, ours = ours, agreement.unmasked(ours)
        for entry, value in self._values():
            is_comparable = value.dtype == dtype or not (is_float(dtype) or is_float(value.dtype))
            theirs = window.array(value) if is_comparable and agreement.count(value.shape) == ours.size else None
            if theirs is None:
                continue
            theirs = theirs if ours is own else agreement.unmasked(theirs)
            enough, length = self._enough(dtype, value.dtype), agreement.length(ours) if length is None else length
            if value.token not in window.lengths or value.is_weight:
                window.lengths[value.token] = agreement.length(agreement.unmasked(theirs))
            if not math.isclose(length, window.lengths[value.token], rel_tol=2 * enough + 1e-9):
                continue
            distance, order, array = agreement.closest(ours, theirs, enough, may_permute=True)
            is_reshaped = bool(order) or not agreement.fit(ours.shape, value.shape)
            rank = is_reshaped, entry.is_taken, entry.record.kind != kind, distance
            if distance <= enough and (best_rank is None or rank < best_rank):
                array = array if ours is own else np.where(array == -np.inf, own, array)
                best, best_rank = Match(entry, value, order, array, distance), rank
                if not any(rank[:3]):
                    break
        return best

    def _values(self) -> Iterator[tuple[Entry, Value]]:
        for entry in (*self._window.ahead(), *reversed(self._window.behind())):
            record = entry.record
            if not record.dropout or record.dropout.is_inner:
                yield from ((entry, each) for each in record.results)
            yield from (
                (entry, each) for each in record.operands if each.block and each.token not in self._window.producers
            )


def _layer_kind(kind: str) -> str:
    return "linear" if kind == "matmul" else kind


def _is_promising(ours: Any, theirs: Any) -> bool:
    """Whether two arrays begin alike, which most that differ do not."""
    if ours.size < 2 or ours.dtype.kind != "f":
        return True
    first, other = float(ours.flat[0]), float(theirs.flat[0])
    return not abs(first - other) > 0.1 * (abs(first) + abs(other) + abs(float(ours.flat[1])))


def _counts(dtypes: list[str]) -> bool:
    """Whether a call takes nothing but integers or truth values, as one that counts right answers does."""
    return bool(dtypes) and not any(map(is_float, dtypes))
