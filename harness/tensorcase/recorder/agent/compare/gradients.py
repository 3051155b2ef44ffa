"""The second side's backward passes. Each gradient is compared with the first side's, and then replaced by it."""

from __future__ import annotations

import functools
import weakref
from typing import Any, Callable

import numpy as np

from ....engine.tolerance import EPS
from ....frameworks.steering import Steering
from ....model import partings
from ....model.partings import BACKWARD, Parted
from . import agreement
from .agreement import Allowance, Verdict
from .checkpoints import Checkpoints
from .context import Context, terms_of
from .nodes import Flow, Mark, Node, Weight
from .noise import Noise
from .reporter import spot_of, their_spot
from .window import Entry

GROSS = 0.05  # an error that is a difference even where rounding cannot be measured
NEGLIGIBLE = 1e-5  # of a pass's largest gradient: one that is so small may be nothing but rounding
JUMP = 0.1  # of the incoming gradient: a slope that changes so much with one rounding has a kink
MOST_SUSPECTS = 4


class Backward:
    """The comparison of the gradients of results, as a pass comes to each."""

    def __init__(self, context: Context, checkpoints: Checkpoints, guarded: Callable[..., Any]) -> None:
        self._context, self._checkpoints, self._guarded = context, checkpoints, guarded
        self._steering, self._window, self._reporter = context.steering, context.window, context.reporter
        self._nodes: weakref.WeakSet[Node] = weakref.WeakSet()  # that hold operands for a backward pass
        self._is_under_way = False  # on both sides
        self._largest = 0.0  # of its gradients that were not identical

    def use(self, weight: Weight, node: Node, tensor: Any) -> None:
        """Note that a call uses a weight."""
        weight.is_trained = self._steering.emitter.needs_grad(tensor)
        if weight.is_trained and weight.mark.flow is None:
            weight.mark.flow = Flow()
        if weight.user is None or node.call.is_layer:
            weight.user = node

    def follow(self, node: Node, results: list[tuple[int, Any]], marks: list[Mark]) -> bool:
        """Have the gradients of a call's results compared, and return whether any will have one."""
        if not any(each.flow for each in node.marks):
            return False
        values = node.partner.record.results if node.partner and node.is_paired else ()
        node.flows = [None] * len(marks)
        for number, tensor in results:
            if self._steering.flows(tensor):
                mark = marks[number]
                mark.flow = node.flows[number] = flow = Flow()
                if number < len(values) and values[number].is_tapped and values[number].token == mark.token:
                    flow.token, flow.order = mark.token, mark.order
                self._steering.tap(tensor, functools.partial(self._guarded, self._on_gradient, node, flow))
        if not any(node.flows):
            return False
        self._nodes.add(node)
        for position, mark in enumerate(node.marks):
            if mark.flow:
                mark.flow.uses += 1
                mark.flow.users.append((weakref.ref(node), position))
        return True

    def begin(self) -> None:
        self._is_under_way, self._largest = True, 0.0

    def _on_gradient(self, node: Node, flow: Flow, gradient: Any) -> Any:
        """Return the gradient to go on with, or None for the program's own."""
        if gradient is None:
            return None
        flow.gradient, flow.is_given = gradient, False
        entry = self._window.gradient(flow.token) if flow.token and self._is_under_way else None
        ours = theirs = self._steering.values(gradient) if entry else None
        if entry and ours is not None:
            theirs = agreement.arranged(self._window.array(entry.record.value), ours.shape, flow.order)
        self._reporter.made[BACKWARD] += bool(flow.token)
        given = None
        if entry and theirs is not None:
            verdict, is_given = self._judge(node, flow, ours, theirs, entry, self._steering.dtype(gradient))
            flow.is_given = is_given
            if is_given and not verdict.is_identical:
                flow.gradient = given = self._steering.replaced(gradient, theirs)
        if entry:
            self._window.take(entry)
        if flow.is_spoiled and not flow.is_given:
            node.spoil_gradients()
        return given

    def _judge(self, node: Node, flow: Flow, ours: Any, theirs: Any, entry: Entry, dtype: str) -> tuple[Verdict, bool]:
        """Compare a result's gradient. Returns the verdict, and whether the first side's is to replace it."""
        if agreement.are_identical(ours, theirs):
            self.count(entry, node, agreement.IDENTICAL)
            return agreement.IDENTICAL, True
        users = flow.live_users()
        is_written_alike = flow.uses == entry.record.uses and all(user.is_paired for user, _ in users)
        is_owed = is_written_alike or node.call.is_layer
        if flow.is_spoiled and not self._context.side.is_port:
            return Verdict(), is_owed
        verdict = self.verdict(node, flow, ours, theirs, (dtype, entry.record.value.dtype), may_differ=not is_owed)
        if verdict:
            self.count(entry, node, verdict)
            if verdict.gap:
                self.report(flow, node, verdict, "the gradient of its operand")
        return verdict or Verdict(), bool(verdict) or is_owed

    def verdict(
        self, node: Node, flow: Flow, ours: Any, theirs: Any, dtypes: Any, *, may_differ: bool, part: Any = None
    ) -> Verdict | None:
        """Return the verdict on a gradient, or None if it differs and nothing follows from that."""
        context, users = self._context, flow.live_users()
        is_exact = _is_exact(flow, users)
        terms = max([agreement.count(shape) for user, _ in users for _, shape in user.results], default=1)
        wide = [dtype for user, _ in users for dtype, _ in user.results if dtype in EPS]
        is_same_code = is_exact and not context.side.is_port and not any(user.call.callee.owner for user, _ in users)
        allowance = Allowance.of(
            *dtypes, *wide, is_same_code=is_same_code, terms=max(terms, 1), tf32=context.window.has_gpu
        )
        is_excused = may_differ or flow.is_spoiled or (self._checkpoints.have_parted and not is_exact)
        measured: list[Any] = []

        def noise(repeats: int) -> Any:
            found = None if is_excused else Noise(self._steering, repeats).of_gradient(flow)
            if found is not None and is_exact and not context.side.is_port:
                found = _without_kinks(self._steering, found, users)
            measured.append(found)
            return part.of(found) if part and found is not None else found

        key = node.call.place, node.call.name, part and part.role, ours.shape
        verdict = context.judge.verdict(ours, theirs, allowance, key, noise)
        top = agreement.sizes(theirs)[1]
        self._largest = max(self._largest, top)
        if verdict.gap and (
            is_excused or (measured[0] is None and not is_exact and self._is_slight(verdict, ours, top))
        ):
            return None
        return verdict

    def _is_slight(self, verdict: Verdict, ours: Any, top: float) -> bool:
        assert verdict.gap is not None
        is_negligible = max(top, agreement.sizes(ours)[1]) < NEGLIGIBLE * self._largest
        return verdict.gap.error < GROSS or (is_negligible and verdict.gap.error < np.inf)

    def count(self, entry: Entry, node: Node, verdict: Verdict) -> None:
        self._window.settle(entry)
        self._reporter.compared[BACKWARD] += 1
        self._reporter.note_level(BACKWARD, node.call.place, verdict.rounding)

    def report(self, flow: Flow, node: Node, verdict: Verdict, what: str) -> None:
        """Tell of a gradient that differs. It is put down to a call that passes it back, the least plain first."""
        users = flow.live_users()
        suspects = sorted({user for user, _ in users}, key=lambda each: (_is_plain(each), -each.number)) or [node]
        blamed = suspects[0]
        way = partings.VALUES if _is_exact(flow, users) else partings.CALLS
        is_alike = bool(blamed.partner and blamed.partner.record.options == blamed.call.options)
        parted = Parted(way, BACKWARD, their_spot(blamed.partner or node.partner), spot_of(blamed), what, verdict.gap)
        parted = parted._replace(same_options=is_alike and not self._context.side.is_port)
        self._reporter.differs(parted, blamed if way == partings.VALUES else None, suspects[1:MOST_SUSPECTS])

    def end(self, weights: list[Weight]) -> None:
        """Let go of what was kept for the calls and the weights that a pass has gone through."""
        self._is_under_way = self._checkpoints.have_parted = False
        for weight in weights:
            weight.mark.flow = None
        for node in [each for each in self._nodes if each.has_gradient()]:
            self._nodes.discard(node)
            for flow in filter(None, node.flows):
                flow.gradient = None
            if node.is_settled:
                node.release()


def _is_exact(flow: Flow, users: list[tuple[Node, int]]) -> bool:
    """Whether a gradient comes straight from calls that have the first side's operands and incoming gradients."""
    arrived = [each for user, _ in users for each in user.flows if each and each.gradient is not None]
    return bool(users) and all(user.is_paired for user, _ in users) and all(each.is_given for each in arrived)


def _without_kinks(steering: Steering, noise: Any, users: list[tuple[Node, int]]) -> Any:
    """Limit the noise of a gradient that functions of single elements pass back. At one kink they have one slope."""
    if not all(terms_of(user.call, noise.size) == 1 and len(user.results) == 1 for user, _ in users):
        return noise
    arrived = [steering.values(flow.gradient) for user, _ in users for flow in user.flows if flow]
    if not all(each is not None and each.shape == noise.shape for each in arrived):
        return noise
    return np.where(noise > JUMP * sum(map(np.abs, arrived)), 0, noise)


def _is_plain(node: Node) -> bool:
    return node.call.kind in ("add", "reshape", "clone", "transpose")
