"""One call of the second side, from its operands to its results.

Before it, it is paired with one of the first side's and given that one's operands. After it, the results are compared,
and the program goes on with the first side's.
"""

from __future__ import annotations

import functools
from typing import Any, Callable

from ....model.partings import FORWARD, Remark
from ....model.recorded_call import CallSite
from . import randomness
from .calls import Call, substituted
from .checkpoints import Checkpoints
from .context import Context
from .dropouts import Dropouts
from .gradients import Backward
from .nodes import Mark, Node, Weight
from .pairing import Pairing
from .records import Dropout, Value, computes
from .results import Results
from .side import AfterCall
from .stretches import Stretches
from .weights import Weights
from .window import Entry

OTHER_PATHS = "The runs take different paths from here."


class Forward:
    """The second side's handling of each call."""

    def __init__(
        self,
        context: Context,
        weights: Weights,
        checkpoints: Checkpoints,
        backward: Backward,
        watch: Callable[[Any], None],
    ) -> None:
        """`watch` is given each weight that is used."""
        self._watch = watch
        self._context, self._weights, self._checkpoints, self._backward = context, weights, checkpoints, backward
        self._steering, self._window, self._reporter = context.steering, context.window, context.reporter
        self._pairing = Pairing(context)
        self._results = Results(context, checkpoints)
        self.stretches = Stretches(context, self._pairing)
        self.dropouts = Dropouts(context, self._pairing, checkpoints)
        self.is_between_passes = False  # as when it clips. Ports do that in many ways, and their weights will tell
        self._is_in_line = True  # its last call was the first side's next one

    def before(self, call: Call, dropout: Dropout | None) -> AfterCall:
        """Make a call ready, and return what is to be done with its result."""
        node = self._node(call)
        if dropout:
            self.dropouts.pair(node, dropout)
            if not dropout.is_inner:
                return lambda returned: None
        partner, rivals = self._find(node)
        if partner and not self._checkpoints.hold_operands(node, partner, self._weights.refresh):
            partner = None
        node.partner = partner
        if partner is None:
            self.stretches.match_operands(node)
        elif partner.record.random_state and self._context.side.draws_alike:
            self._steering.set_random_state(partner.record.random_state)
        is_overwritten = call.writes and bool(call.arguments) and call.arguments[0] is call.operands[0]
        is_kept = is_overwritten and self._steering.hooks.facts(call.operands[0])
        earlier = self._steering.copied(call.operands[0].detach()) if is_kept else None
        return functools.partial(self._after, node, rivals, earlier)

    def _node(self, call: Call) -> Node:
        """Return a call's node, with a mark for each operand. A weight is paired at its first use."""
        self._reporter.number += 1
        table, marks, weights = self._context.marks, [], {}
        for position, tensor in enumerate(call.operands):
            weight = self._weights.get(tensor)
            if weight or call.weights[position]:
                weights[position], call.weights[position] = weight, True
            mark = weight.mark if weight else table.get(tensor)
            if mark is None:
                mark = Mark()
                mark.is_view = True  # it may be in memory that the program has lent
                table.put(tensor, mark)
            marks.append(mark)
        node = Node(call, self._reporter.number, marks, self._reporter.step())
        for position, known in weights.items():
            weight = known or self._weights.get(call.operands[position]) or self._enter_weight(node, position)
            marks[position] = weight.mark
            self._watch(call.operands[position])
            self._backward.use(weight, node, call.operands[position])
        if weights and not any(marks[position].token for position in weights):
            node.is_unknown = not self._weights.are_loaded
        return node

    def _enter_weight(self, node: Node, position: int) -> Weight:
        """Pair a weight. A leaf that the program has computed is an input, and is compared before it is replaced."""
        tensor, mark = node.call.operands[position], node.marks[position]

        def hold(entry: Entry, value: Value) -> None:
            if mark.node and not self._steering.is_parameter(tensor):
                mark.is_view = False
                self._checkpoints.hold(tensor, mark, value, (entry.record.place, node.call.place))

        return self._weights.enter(node, position, hold)

    def _find(self, node: Node) -> tuple[Entry | None, list[Entry]]:
        """Return the first side's call whose results this one must give, and those of its kind that it may give."""
        call, pairing, is_port = node.call, self._pairing, self._context.side.is_port
        if not is_port:
            partner = pairing.next_in_line(node)
            self._note_path(call, is_in_line=partner is not None)
            if partner:
                return partner, []
        partner = pairing.by_weights(node) if call.is_layer else None
        if partner:
            return partner, [partner]
        if is_port and call.kind == "read":
            return pairing.reading(node), []
        rivals = pairing.by_operands(node)
        if is_port:
            return (rivals[0] if len(rivals) == 1 and call.traits.is_whole else None), rivals
        if rivals and rivals[0].record.options == call.options:
            return rivals[0], rivals
        return (pairing.by_line(node) if call.is_direct else None), rivals

    def _note_path(self, call: Call, *, is_in_line: bool) -> None:
        """Tell where one program has gone on at different lines."""
        if is_in_line:
            self._is_in_line = True
            return
        place = getattr(self._window.next().record, "place", CallSite())
        if self._is_in_line and place.line != call.place.line:
            self._is_in_line = False
            self._reporter.remark(Remark(OTHER_PATHS, place, call.place))

    def _after(self, node: Node, rivals: list[Entry], earlier: Any, returned: Any) -> Any:
        """Compare a call's results, and return them if any has been replaced. `earlier` is what it has overwritten."""
        call, steering, partner = node.call, self._steering, node.partner
        tensors = call.results(returned)
        node.results = [(steering.dtype(each), steering.shape(each)) for each in tensors]
        node.several = isinstance(returned, (tuple, list))
        node.autocast = steering.hooks.autocast()
        is_random = partner.record.is_random if partner else randomness.is_random(call)
        node.is_counted = (
            bool(call.operands) and not (is_random and call.traits.is_random) and computes(call.kind, node.results)
        )
        self.is_between_passes &= not (call.is_layer and self._context.side.is_port)
        node.is_counted &= not (self.is_between_passes and self._context.side.is_port)
        self._reporter.made[FORWARD] += node.is_counted
        marks = [self._mark(node, number, each) for number, each in enumerate(tensors)]
        if earlier is not None:
            node.call = call.with_operands([earlier, *call.operands[1:]])
        if partner and not self._context.side.is_port:
            self._results.hold_outcome(node, call.outcome(returned))
        if is_random and partner is None:
            node.partner = partner = self._pairing.draw(node)
            node.is_unknown |= partner is None
        if partner and self._is_comparable(node, partner):
            given = self._results.hold(node, tensors, marks, is_random=is_random)
        else:
            given = self.stretches.add(node, rivals, tensors, marks)
        self._enter(node, given, marks)
        self.stretches.look_back(node.number)
        self.dropouts.look_back(call.place)
        changed = {id(old): new for old, new in zip(tensors, given) if new is not old}
        return substituted(returned, changed) if changed else None

    def _mark(self, node: Node, number: int, tensor: Any) -> Mark:
        """Return the mark of a result. One that is a weight, or an operand that is unchanged, has its own already."""
        call = node.call
        for operand, mark, is_weight in zip(call.operands, node.marks, call.weights):
            if operand is tensor and (is_weight or not (call.writes or "out" in call.keywords)):
                return mark
        return Mark(node, number)

    def _is_comparable(self, node: Node, partner: Entry) -> bool:
        """Whether two calls on the same data must give the same results, which a layer without its bias need not."""
        record = partner.record
        if not self._context.side.is_port:
            return len(record.results) == len(node.results)
        ours = sorted(mark.token for mark, is_weight in zip(node.marks, node.call.weights) if is_weight)
        theirs = sorted(each.token for each in record.operands if each.is_weight)
        return ours == theirs and bool(record.results) == bool(node.results)

    def _enter(self, node: Node, tensors: list[Any], marks: list[Mark]) -> None:
        """Remember a call's results, and keep its operands for as long as it may have to be repeated."""
        own = [(number, each) for number, each in enumerate(tensors) if marks[number] not in node.marks]
        is_followed = self._backward.follow(node, own, marks)
        for number, tensor in own:
            self._context.marks.put(tensor, marks[number])
        if is_followed or not node.is_settled:
            node.call = node.call.with_operands([each.detach() for each in node.call.operands])
        else:
            node.release()
