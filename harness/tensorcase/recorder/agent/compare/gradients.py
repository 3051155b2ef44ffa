"""The second side's backward passes. Each gradient is compared with the first side's, and then replaced by it."""

from __future__ import annotations

import functools
import weakref
from typing import Any, Callable

import numpy as np

from ....engine.tolerance import EPS
from ....model import partings
from ....model.partings import BACKWARD, Parted, Spot
from ....model.recorded_call import CallSite
from . import agreement
from .agreement import Allowance, Verdict
from .checkpoints import Checkpoints
from .context import Context
from .nodes import Flow, Link, Mark, Node, Weight
from .noise import Noise
from .records import BackwardBegan, Gradient
from .reporter import spot_of, their_spot
from .side import Gradients
from .weights import Weights
from .window import Entry

GROSS = 0.05  # an error that is a difference even where rounding cannot be measured
NEGLIGIBLE = 1e-5  # of a pass's largest gradient: one that is so small may be nothing but rounding
MOST_SUSPECTS = 4


class Backward:
    """The comparison of gradients."""

    def __init__(
        self, context: Context, weights: Weights, checkpoints: Checkpoints, guarded: Callable[..., Any]
    ) -> None:
        self._context, self._weights, self._checkpoints, self._guarded = context, weights, checkpoints, guarded
        self._steering, self._window, self._reporter = context.steering, context.window, context.reporter
        self._nodes: weakref.WeakSet[Node] = weakref.WeakSet()  # that hold operands for a backward pass
        self.used: dict[int, Weight] = {}  # since the last one
        self._theirs: BackwardBegan | None = None  # of the pass that is under way
        self._stores = self._keeps = self._lacks_a_gradient = False
        self._largest, self._place = 0.0, CallSite()

    def use(self, weight: Weight, node: Node, tensor: Any) -> None:
        """Note that a call uses a weight."""
        self.used[id(weight)] = weight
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

    def begin(self, theirs: BackwardBegan | None, place: CallSite, *, stores: bool, keeps: bool) -> None:
        self._theirs, self._place, self._stores, self._keeps = theirs, place, stores, keeps
        self._largest, self._lacks_a_gradient = 0.0, False

    def _on_gradient(self, node: Node, flow: Flow, gradient: Any) -> Any:
        """Return the gradient to go on with, or None for the program's own."""
        if gradient is None:
            return None
        flow.gradient, flow.is_given = gradient, False
        entry = self._window.gradient(flow.token) if flow.token and self._theirs else None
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
            self._count(entry, node, agreement.IDENTICAL)
            return agreement.IDENTICAL, True
        users = flow.live_users()
        is_written_alike = flow.uses == entry.record.uses and all(user.is_paired for user, _ in users)
        is_owed = is_written_alike or node.call.is_layer
        verdict = self._verdict(node, flow, ours, theirs, (dtype, entry.record.value.dtype), may_differ=not is_owed)
        if verdict:
            self._count(entry, node, verdict)
            if verdict.gap:
                self._report(flow, node, verdict, "the gradient of its operand")
        return verdict or Verdict(), bool(verdict) or is_owed

    def _verdict(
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

    def _count(self, entry: Entry, node: Node, verdict: Verdict) -> None:
        self._window.settle(entry)
        self._reporter.compared[BACKWARD] += 1
        self._reporter.note_level(BACKWARD, node.call.place, verdict.rounding)

    def _report(self, flow: Flow, node: Node, verdict: Verdict, what: str, way: str = partings.VALUES) -> None:
        """Tell of a gradient that differs. It is put down to a call that passes it back, the least plain first."""
        users = flow.live_users()
        suspects = sorted({user for user, _ in users}, key=lambda each: (_is_plain(each), -each.number)) or [node]
        blamed = suspects[0]
        if way == partings.VALUES and not _is_exact(flow, users):
            way = partings.CALLS
        is_alike = bool(blamed.partner and blamed.partner.record.options == blamed.call.options)
        parted = Parted(way, BACKWARD, their_spot(blamed.partner or node.partner), spot_of(blamed), what, verdict.gap)
        parted = parted._replace(same_options=is_alike and not self._context.side.is_port)
        self._reporter.differs(parted, blamed if way == partings.VALUES else None, suspects[1:MOST_SUSPECTS])

    def end(self, returned: Gradients | None, *, forgets: bool) -> None:
        """Compare the weights' gradients, and let go of what was kept for the pass."""
        given: set[int] = set()
        while self._theirs and type(self._window.next().record) is Gradient:
            entry = self._window.next()
            for link in self._weights.links.get(entry.record.value.token, ()):
                if self._hold_weight(link, entry, returned):
                    given.add(id(link.weight))
            self._window.take(entry)
        if self._theirs:
            self._window.take(self._window.next())
        for weight in self.used.values():
            weight.is_apart |= id(weight) not in given and self._gradient_of(weight, returned) is not None
        self._theirs, self._checkpoints.have_parted = None, False
        if forgets:
            self.forget()

    def forget(self) -> None:
        for weight in self.used.values():
            weight.mark.flow = None
        self.used.clear()
        for node in list(self._nodes):
            for flow in filter(None, node.flows):
                flow.gradient = None
            if node.is_settled:
                node.release()
        self._nodes.clear()

    def _gradient_of(self, weight: Weight, returned: Gradients | None) -> Any:
        tensor = weight.tensor()
        if tensor is None:
            return None
        return self._steering.stored_gradient(tensor) if returned is None else returned.get(id(tensor))

    def _hold_weight(self, link: Link, entry: Entry, returned: Gradients | None) -> bool:
        """Compare the gradient of one weight, and return whether it now is the first side's."""
        assert self._theirs is not None
        weight, record = link.weight, entry.record
        gradient, flow, node = self._gradient_of(weight, returned), weight.mark.flow or Flow(), weight.user
        if node is None or (gradient is None and not record.exists):
            return True
        self._reporter.made[BACKWARD] += 1
        if self._stores != self._theirs.stores and (self._keeps or self._theirs.keeps):
            return False  # one side adds its passes up in its optimizer
        whole = self._window.array(record.value) if record.exists else None
        stored = None if gradient is None else self._steering.values(gradient)
        if (record.exists and whole is None) or (gradient is not None and stored is None):
            return False
        ours = None if stored is None else link.part.of(stored)
        theirs = np.zeros_like(ours) if whole is None else link.their_part.of(whole)
        ours = np.zeros_like(theirs) if ours is None else ours
        theirs, dtype = theirs.reshape(ours.shape), self._steering.dtype(weight.tensor())
        verdict: Verdict | None = agreement.IDENTICAL
        if not agreement.are_identical(ours, theirs):
            verdict = self._verdict(
                node, flow, ours, theirs, (dtype, record.value.dtype), may_differ=False, part=link.part
            )
        if verdict:
            self._count(entry, node, verdict)
            if verdict.gap:
                self._report_weight(link, flow, node, verdict, is_absent=not (ours.any() and theirs.any()))
        if whole is None or gradient is None:
            weight.is_apart = True
            return False
        if not (verdict and verdict.is_identical):
            self._weights.give(link, whole, gradient)
        if self._context.side.is_across_frameworks:
            weight.slopes = np.abs(self._steering.values(gradient))
        return True

    def _report_weight(self, link: Link, flow: Flow, node: Node, verdict: Verdict, *, is_absent: bool) -> None:
        assert self._theirs is not None
        what = f"the gradient of its {link.part.role}"
        if self._keeps != self._theirs.keeps:
            gap = partings.Gap("clears", "adds") if self._keeps else partings.Gap("adds", "clears")
            spots = Spot("backward", self._theirs.place), Spot("backward", self._place)
            self._reporter.differs(Parted(partings.KEPT_GRADIENT, BACKWARD, *spots, gap=gap))
        elif not (is_absent and not _is_exact(flow, flow.live_users())):
            self._report(flow, node, verdict, what)
        elif not self._lacks_a_gradient:  # the layers before it will have none either
            self._lacks_a_gradient = True
            self._report(flow, node, verdict, what, partings.NO_GRADIENT)


def _is_exact(flow: Flow, users: list[tuple[Node, int]]) -> bool:
    """Whether a gradient comes straight from calls that have the first side's operands and incoming gradients."""
    arrived = [each for user, _ in users for each in user.flows if each and each.gradient is not None]
    return bool(users) and all(user.is_paired for user, _ in users) and all(each.is_given for each in arrived)


def _is_plain(node: Node) -> bool:
    return node.call.kind in ("add", "reshape", "clone", "transpose")
