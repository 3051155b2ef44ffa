"""The points at which both sides must have the same tensor, however they came by it: a layer's input, or a loss.

If they have not, the calls since the last comparison are searched for the one to blame.
"""

from __future__ import annotations

import functools
from typing import Any, Callable, Sequence

from ....model import call_kinds, partings
from ....model.partings import FORWARD, Gap, Parted, Remark
from ....model.recorded_call import CallSite
from . import agreement
from .agreement import Allowance
from .context import Context, is_float, terms_of
from .nodes import Mark, Node
from .noise import Noise
from .records import Value
from .reporter import spot_of, their_spot
from .window import Entry

OTHER_DATA = "The sides have other data here, from something that is no call of the framework's."
UNKNOWN = (
    "What comes in here could not be compared, since it comes of random numbers or weights that only one side has."
)


class Checkpoints:
    """The comparison of tensors that have not yet been found to agree."""

    def __init__(self, context: Context) -> None:
        self._context, self._window, self._reporter = context, context.window, context.reporter
        self.have_parted = False  # since the last backward pass, whose gradients will then differ too
        self.has_unknowns = False  # some tensor has come of numbers that only one side has drawn

    def hold_operands(self, node: Node, partner: Entry, refresh: Callable[[Value, Any], None]) -> bool:
        """Give a call its partner's operands, and return whether it has them all. `refresh` takes a changed weight."""
        call, record = node.call, partner.record
        if all(mark.token == value.token and not value.block for mark, value in zip(node.marks, record.operands)):
            return len(node.marks) == len(record.operands)
        node.partner, new = partner, {part.operand for part in record.parts}
        for position, value in enumerate(record.operands):
            if value.is_weight and value.block and position not in new:
                refresh(value, (their_spot(partner), spot_of(node)))
        ours, theirs = node.data(), [each for each in record.operands if not each.is_weight]
        operands, has_all = list(call.operands), len(ours) == len(theirs)
        for position, value in zip(ours, theirs):
            mark = node.marks[position]
            mark.is_view &= not (position == 0 and call.writes)
            operands[position], is_held = self.hold(operands[position], mark, value, (record.place, call.place))
            node.marks[position] = self._context.marks.get(operands[position]) or mark
            has_all &= is_held or mark.is_loose
        if any(new is not old for new, old in zip(operands, call.operands)):
            call.substitute(operands)
        return has_all

    def hold(self, tensor: Any, mark: Mark, value: Value, places: tuple[CallSite, CallSite]) -> tuple[Any, bool]:
        """Give a tensor the first side's values. Returns the tensor to go on with, and whether it has them."""
        context, producer = self._context, self._window.producers.get(value.token)
        if mark.token == value.token:
            return tensor, True
        ours, theirs, dtype = context.steering.values(tensor), self._window.array(value), context.steering.dtype(tensor)
        if ours is None or theirs is None:
            mark.is_loose = True
            return tensor, False
        nodes, entries = mark.node.unsettled() if mark.node else [], producer.unsettled() if producer else []
        terms = max((terms_of(each.call, ours.size) for each in nodes), default=1)
        allowance = Allowance.of(dtype, value.dtype, is_same_code=False, terms=terms, tf32=context.window.has_gpu)
        _, order, array = agreement.closest(ours, theirs, allowance.relative, may_permute=True)
        if dtype != value.dtype and is_float(dtype) and is_float(value.dtype):
            self._report_dtype(nodes, entries, places, value.dtype, dtype)
        verdict = agreement.Verdict(1.0, gap=Gap(str(list(theirs.shape)), str(list(ours.shape))))
        if array is not None:
            verdict = context.judge.verdict(ours, array, allowance, places[1], functools.partial(self._noise, mark))
        is_unknown = _is_unknown(nodes, entries)
        if verdict.gap:
            self.have_parted = True
            if mark.flow:
                mark.flow.is_spoiled = True
            if is_unknown:
                self.has_unknowns = True
                self._reporter.remark(Remark(UNKNOWN, *places, is_obstacle=_has_a_layer(nodes, entries)))
            else:
                self._blame(mark, nodes, entries, verdict.gap, places, has_shape=array is not None)
        if not (verdict.gap and is_unknown):
            self._reporter.note_level(FORWARD, nodes[0].call.place if nodes else places[1], verdict.rounding)
        is_compared = not (verdict.gap and is_unknown)
        self._reporter.settle(mark.node, is_compared=is_compared)
        self._window.settle(producer, is_compared=is_compared)
        if array is None:
            mark.node = _unknown(mark.node)
            return tensor, False
        if mark.is_view and not verdict.is_identical:  # it keeps its own values, so its copy needs another mark
            original, mark = mark, Mark()
            mark.is_view, mark.flow = True, original.flow
            original.node, original.is_loose = _unknown(original.node) if verdict.gap else None, True
        tensor = context.adopt(tensor, mark, value.token, order, None if verdict.is_identical else array)
        context.marks.put(tensor, mark)
        return tensor, True

    def _noise(self, mark: Mark, repeats: int) -> Any:
        return Noise(self._context.steering, repeats).of_result(mark.node, mark.number) if mark.node else None

    def _report_dtype(self, nodes: list[Node], entries: list[Entry], places: Any, theirs: str, ours: str) -> None:
        node = next((each for each in nodes if any(dtype == ours for dtype, _ in each.results)), None)
        entry = next((each for each in entries if any(value.dtype == theirs for value in each.record.results)), None)
        first, second = their_spot(entry), spot_of(node)
        spots = (
            (first if entry else first._replace(place=places[0])),
            second if node else second._replace(place=places[1]),
        )
        self._reporter.dtypes_differ(
            Parted(partings.DTYPE, FORWARD, *spots, order=node.number if node else 0), theirs, ours
        )

    def _blame(
        self, mark: Mark, nodes: list[Node], entries: list[Entry], gap: Gap, places: Any, *, has_shape: bool
    ) -> None:
        """Tell of the call at which the two ways to a tensor have parted."""
        rivals = [each for each in nodes if each.gap and each.partner]
        rival = min(rivals, key=lambda each: each.call.kind in call_kinds.MOVES, default=None)
        if rival:
            report_rival(self._context, rival)
            return
        node = _first_of_its_own(nodes)
        on_data = [each for each in entries if _takes_compared_data(each)] or entries
        entry = next(iter(on_data), None)
        if entry and node and entry.record.kind in call_kinds.MOVES and node.call.kind not in call_kinds.MOVES:
            later = [each for each in entries if each.number > entry.number]  # it may only have made room for the next
            entry = next((each for each in later if each.record.kind not in call_kinds.MOVES), entry)
        doubts = [each.doubt for each in (node.marks if node else [mark]) if each.doubt]
        is_alike = node is None or any(each.record.kind == node.call.kind for each in entries)
        if doubts and is_alike:
            node = doubts[0]
            entry = next((each for each in entries if each.record.kind in call_kinds.MOVES), None) or node.partner
        elif node and entry and node.call.kind != entry.record.kind:
            is_extra = any(each.call.kind == entry.record.kind for each in nodes)
            is_missing = any(each.record.kind == node.call.kind for each in entries)
            if is_extra != is_missing:
                places = entry.record.place, node.call.place  # where the other side is, as one makes its call
                node, entry = (node, None) if is_extra else (None, entry)
        if node is None and entry is None:
            self._reporter.remark(Remark(OTHER_DATA, places[0], places[1], is_obstacle=True))
            return
        first = their_spot(entry) if entry else their_spot(None)._replace(place=places[0])
        second = spot_of(node) if node else spot_of(None)._replace(place=places[1])
        way = partings.CALLS if has_shape else partings.SHAPE
        self._reporter.differs(
            Parted(way, FORWARD, first, second, gap=gap, order=node.number if node else 0), node if has_shape else None
        )


def report_rival(context: Context, node: Node) -> None:
    """Tell of a call that has given other results than its partner, on the same operands."""
    assert node.gap is not None
    way = partings.VALUES if node.gap.size else partings.SHAPE
    parted = Parted(way, FORWARD, their_spot(node.partner), spot_of(node), gap=node.gap, order=node.number)
    context.reporter.differs(parted, node)
    context.reporter.note_level(FORWARD, node.call.place, min(1.0, node.gap.worst or 1.0))


def _is_unknown(nodes: Sequence[Node], entries: Sequence[Entry]) -> bool:
    """Whether a tensor comes of numbers that only one side has. Those of a layer that it alone has do not count."""
    has_other_weights = any(each.has_weights for each in entries)
    unknown = [
        each for each in nodes if each.is_unknown and (has_other_weights or not each.call.is_layer or not each.marks)
    ]
    return bool(unknown) or any(each.record.is_random for each in entries)


def _has_a_layer(nodes: Sequence[Node], entries: Sequence[Entry]) -> bool:
    """Whether a part of the model is among some calls, which are otherwise those that make its input."""
    is_trained = any(mark.flow for each in nodes for mark in each.marks)
    return is_trained or any(each.call.is_layer for each in nodes) or any(each.has_weights for each in entries)


def _first_of_its_own(nodes: Sequence[Node]) -> Node | None:
    """Return the first call that took compared data to values which the first side has not. A constant comes last."""
    on_data = [each for each in nodes if any(mark.token for mark in each.marks)]
    trained = [each for each in on_data if any(mark.token and mark.flow for mark in each.marks)]
    return next(iter(trained or on_data or nodes), None)


def _takes_compared_data(entry: Entry) -> bool:
    return any(each.is_settled for each in entry.parents) or entry.has_weights


def _unknown(node: Node | None) -> Node | None:
    """Return a stand-in for a call whose result has been told of, and must be blamed for nothing more."""
    if node is None:
        return None
    stand_in = Node(node.call, node.number, [])
    stand_in.is_unknown = True
    return stand_in
