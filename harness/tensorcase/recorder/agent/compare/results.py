"""The results of a call that has a partner. They are held to the partner's, and then replaced by them."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ....engine.tolerance import EPS
from ....model import call_kinds, partings
from ....model.partings import FORWARD, Gap
from . import agreement, draws, running_statistics
from .agreement import Allowance
from .checkpoints import Checkpoints
from .context import Context, is_float, terms_of
from .nodes import Mark, Node
from .noise import Noise
from .records import Called, Value
from .reporter import parted_at

CHOICE = 0.01  # a level at which an answer that rounding excuses is another one, as after a tie
STEEPEST = 4  # the most by which a function of single elements is taken to magnify a rounding


class Results:
    """The comparison of paired calls."""

    def __init__(self, context: Context, checkpoints: Checkpoints) -> None:
        self._context, self._checkpoints = context, checkpoints
        self._steering, self._window, self._reporter = context.steering, context.window, context.reporter

    def hold(self, node: Node, tensors: list[Any], marks: list[Mark], *, is_random: bool) -> list[Any]:
        """Compare all that a call has computed, and return the tensors to go on with."""
        assert node.partner is not None
        call, record, given, is_port = node.call, node.partner.record, list(tensors), self._context.side.is_port
        is_other_data = call.kind == "tensor" and not call.operands and record.options != call.options
        may_differ = is_random or call.traits.is_free or is_other_data
        has_parted = False
        values = record.results[:1] if is_port and not is_random else record.results  # a port may have other extras
        for number, (tensor, mark, value) in enumerate(zip(tensors, marks, values)):
            if may_differ or mark.node is node or value.block:
                compare = functools.partial(draws.give, self._context) if may_differ else self._hold
                given[number], is_other = compare(node, number, tensor, mark, value)
                has_parted |= is_other
        if record.statistics:
            running_statistics.hold(self._context, node, record)
        if record.quiet_options and not has_parted:
            has_parted = self._has_other_options(node, record)
        if has_parted and any(each.flow for each in node.marks):
            node.spoil_gradients()
            self._checkpoints.have_parted = True
        is_compared, node.is_paired = not (may_differ and has_parted), True
        if not node.is_unknown:
            self._reporter.settle(node, is_compared=is_compared)
        self._window.settle(node.partner, is_compared=is_compared)
        self._window.take(node.partner, moves=bool(call.operands) or not is_port)
        return given

    def hold_outcome(self, node: Node, ours: str) -> None:
        """Tell of a call that raises on one side alone, or that gives each another truth value."""
        assert node.partner is not None
        theirs = node.partner.record.outcome
        if ours != theirs and not (ours.startswith("raises") and theirs.startswith("raises")):
            gap = Gap(theirs or "returns", ours or "returns")
            self._reporter.differs(parted_at(self._context.side, node)._replace(way=partings.OUTCOME, gap=gap))

    def _hold(self, node: Node, number: int, tensor: Any, mark: Mark, value: Value) -> tuple[Any, bool]:
        """Hold one result to its partner's. Returns the tensor to go on with, and whether the two have differed."""
        context, call, dtype = self._context, node.call, node.results[number][0]
        ours, theirs = self._steering.values(tensor), self._window.array(value)
        if ours is None or theirs is None:
            mark.token, mark.node, mark.is_loose = value.token, None, True
            node.is_counted &= number > 0
            shape = tuple(node.results[number][1])
            if shape and value.shape and shape != tuple(value.shape) and not context.side.is_port:
                gap = Gap(str(list(value.shape)), str(list(shape)))
                self._reporter.differs(parted_at(context.side, node)._replace(way=partings.SHAPE, gap=gap))
            return tensor, False
        if ours.shape == theirs.shape and dtype == value.dtype and agreement.are_identical(ours, theirs):
            self._reporter.note_level(FORWARD, call.place, 0.0)
            mark.token, mark.node = value.token, None
            return tensor, False
        is_exact = not any(each.is_loose for each in node.marks)
        allowance = context.allowance(call, dtype, value.dtype, is_one_call=is_exact, terms=terms_of(call, ours.size))
        order, array = self._arranged(node, ours, theirs, allowance)
        parted = parted_at(self._context.side, node, "result" if len(node.results) == 1 else f"result {number}")
        if array is None:
            gap = Gap(str(list(theirs.shape)), str(list(ours.shape)))
            self._reporter.differs(parted._replace(way=partings.SHAPE, gap=gap), node)
            return self._exchanged(node, tensor, mark, value, theirs), True
        is_of_integers = not (is_float(dtype) or is_float(value.dtype))  # whose widths differ between frameworks
        if dtype != value.dtype and not (is_of_integers and context.side.is_across_frameworks):
            self._reporter.dtypes_differ(parted, value.dtype, dtype)
        key, terms = (call.place, call.name, number), allowance.terms
        verdict = context.judge.verdict(
            ours, array, allowance, key, functools.partial(noise_of, context, node, number, terms)
        )
        self._reporter.note_level(FORWARD, call.place, verdict.rounding)
        if verdict.gap and (dtype == value.dtype or context.side.is_port):
            self._reporter.differs(parted._replace(gap=verdict.gap, element=verdict.element), node)
        if dtype != value.dtype and self._can_exchange(node, tensor):
            return self._exchanged(node, tensor, mark, value, theirs), True
        mark.is_view = context.is_view(call, tensor)
        tensor = context.adopt(tensor, mark, value.token, order, None if verdict.is_identical else array)
        return tensor, bool(verdict.gap) or verdict.level > CHOICE

    def _arranged(self, node: Node, ours: Any, theirs: Any, allowance: Allowance) -> tuple[Any, Any]:
        """Return the order of axes in which a partner's result is this one's, and that array, if there is one."""
        assert node.partner is not None
        if not (self._context.side.is_port or any(each.order for each in node.marks)):
            fits = ours.shape == theirs.shape or ours.size == theirs.size == 1
            return (), theirs.reshape(ours.shape) if fits else None
        _, order, array = agreement.closest(ours, theirs, allowance.relative, may_permute=True)
        shapes = [*node.call.shapes[:1], *(tuple(each.shape) for each in node.partner.record.operands[:1])]
        is_reshaped = len(set(shapes)) == 1 and not order and not agreement.fit(ours.shape, theirs.shape)
        return order, None if is_reshaped else array

    def _can_exchange(self, node: Node, tensor: Any) -> bool:
        """Whether the program can go on with a new tensor, of another shape or dtype, in place of a result."""
        return not (self._context.side.is_port or node.call.writes or self._steering.flows(tensor))

    def _exchanged(self, node: Node, tensor: Any, mark: Mark, value: Value, theirs: Any) -> Any:
        if not self._can_exchange(node, tensor):
            node.is_unknown = True
            return tensor
        mark.token, mark.node = value.token, None
        return self._steering.made_like(tensor, theirs, value.dtype)

    def _has_other_options(self, node: Node, record: Called) -> bool:
        """Compare the options whose effect may have hidden in rounding, and return whether one differs."""
        for name, ours in node.call.quiet_options().items():
            theirs = record.quiet_options.get(name, ours)
            if theirs != ours:
                parted = parted_at(self._context.side, node, name)._replace(
                    way=partings.OPTION, gap=Gap(str(theirs), str(ours))
                )
                self._reporter.differs(parted)
                return True
        return False


def noise_of(context: Context, node: Node, number: int, terms: int, repeats: int) -> Any:
    """Return a result's noise. A function of single elements may not put a step, as that of `floor`, down to it."""
    noise, (dtype, shape) = Noise(context.steering, repeats).of_result(node, number), node.results[number]
    alike = [each for each, own in zip(node.call.operands, node.call.shapes) if own == tuple(shape)]
    if noise is None or terms > 1 or not alike or node.call.kind in call_kinds.SELECTS:
        return noise
    arrays = [each for each in map(context.steering.values, alike) if each is not None]
    return np.fmin(noise, STEEPEST * EPS.get(dtype, 0.0) * (1 + sum(np.abs(each * 1.0) for each in arrays)))
