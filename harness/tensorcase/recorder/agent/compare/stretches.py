"""The calls that have no partner, as where a port is written in another way.

Each result is looked for among all of the first side's. Once one is found, the whole stretch that led to it agrees.
"""

from __future__ import annotations

import functools
from collections import deque
from typing import Any

from ....model import call_kinds
from ....model.partings import FORWARD, Gap, Remark
from . import agreement, checkpoints
from .context import Context, terms_of
from .nodes import DEEPEST, Mark, Node
from .pairing import Pairing
from .results import noise_of
from .window import Entry

UNPAIRED = "A weight of the second side has no counterpart, so what is computed from it could not be compared."
PATIENCE = 200  # the calls after one that has given another result, within which the two ways may still meet
REWRITTEN = call_kinds.ARITHMETIC | call_kinds.MOVES  # in a port, these often differ on purpose


class Stretches:
    """The second side's calls since it last had the first side's values."""

    def __init__(self, context: Context, pairing: Pairing) -> None:
        self._context, self._pairing = context, pairing
        self._steering, self._window, self._reporter = context.steering, context.window, context.reporter
        self._suspects: deque[Node] = deque()

    def match_operands(self, node: Node) -> None:
        """Look among the first side's tensors for each operand that no call was heard to give."""
        for tensor, mark, is_weight in zip(node.call.operands, node.marks, node.call.weights):
            values = None if mark.token or mark.node or is_weight else self._steering.values(tensor)
            match = None if values is None else self._pairing.same_values(values, self._steering.dtype(tensor))
            if match:
                mark.token, mark.order, mark.is_loose = match.value.token, match.order, match.distance > 0

    def add(self, node: Node, rivals: list[Entry], tensors: list[Any], marks: list[Mark]) -> list[Any]:
        """Take in a call, and return the tensors to go on with. `rivals` are the first side's like calls."""
        call, node.partner = node.call, None
        pairs = list(zip(tensors, marks))
        given = [self._match(node, tensor, mark, rivals) if mark.node is node else tensor for tensor, mark in pairs]
        if marks and all(mark.token for mark in marks):
            self._reporter.settle(node)
        if call.is_layer and rivals:
            self._window.take(rivals[0])
        if node.is_settled:
            return given
        if node.is_unknown and call.is_layer:
            self._reporter.remark(Remark(UNPAIRED, second=call.place))
        if node.gap and node.marks and not (self._context.side.is_port and call.kind in REWRITTEN):
            self._suspects.append(node)
        if node.depth > DEEPEST:
            node.forget_history()
        return given

    def _match(self, node: Node, tensor: Any, mark: Mark, rivals: list[Entry]) -> Any:
        ours, dtype = self._steering.values(tensor), self._steering.dtype(tensor)
        mark.is_view = self._context.is_view(node.call, tensor)
        if ours is None:
            return tensor
        match = self._pairing.same_values(ours, dtype, node.call.kind)
        if match is None or (match.distance and self._is_nearer_its_operand(node, ours, match.distance)):
            if rivals and not mark.number:
                self._note_rival(node, ours, dtype, rivals[0])
            return tensor
        entry = match.entry
        self._reporter.note_level(FORWARD, node.call.place, match.distance)
        if node.call.kind in call_kinds.MOVES and (match.order or not agreement.fit(ours.shape, match.value.shape)):
            mark.doubt = node
        if any(each is match.value for each in entry.record.results):
            node.partner, node.is_paired = entry, entry in rivals
            self._window.settle(entry)
            self._window.take(entry, moves=ours.size > 1 and bool(node.marks) and not entry.is_taken)
        self._reporter.settle(node)
        return self._context.adopt(
            tensor, mark, match.value.token, match.order, match.array if match.distance else None
        )

    def _is_nearer_its_operand(self, node: Node, ours: Any, distance: float) -> bool:
        """Whether a call has changed so little, as by adding an `eps`, that a match would only undo it."""
        arrays = [self._steering.values(each) for each in node.call.operands]
        alike = [each for each in arrays if each is not None and each.shape == ours.shape]
        return any(agreement.distance(ours, each) <= 2 * distance for each in alike)

    def _note_rival(self, node: Node, ours: Any, dtype: str, rival: Entry) -> None:
        """Remember that the first side's like call has given something else. It is to blame if the ways do not meet."""
        context, value = self._context, next(iter(rival.record.results), None)
        theirs = None if value is None else self._window.array(value)
        if value is None or theirs is None:
            return
        node.partner, node.gap = rival, Gap(str(list(theirs.shape)), str(list(ours.shape)))
        if not (node.marks or agreement.fit(ours.shape, theirs.shape)):
            node.partner = node.gap = None  # two constants that have nothing but their kind in common
        elif agreement.fit(ours.shape, theirs.shape):
            terms = terms_of(node.call, ours.size)
            allowance = context.allowance(node.call, dtype, value.dtype, is_one_call=False, terms=terms)
            array = theirs.reshape(ours.shape)
            node.gap = context.judge.verdict(
                ours, array, allowance, None, functools.partial(noise_of, context, node, 0, terms)
            ).gap

    def look_back(self, number: float) -> None:
        """Tell of the calls, long before the one of this number, whose other results nothing has made up for."""
        while self._suspects and self._suspects[0].number < number - PATIENCE:
            node = self._suspects.popleft()
            if not node.is_settled and node.partner and not node.partner.is_settled:
                checkpoints.report_rival(self._context, node)
