"""The pairing of the two sides' weights. At its first use, each of the second side's is given the first's values."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

import numpy as np

from ....model import call_kinds, partings
from ....model.partings import FORWARD, Gap, Parted, Remark, Spot
from . import agreement
from .agreement import Allowance
from .context import Context, is_float
from .marks import WeightTable
from .nodes import Link, Node, Weight
from .records import Part, Value
from .reporter import spot_of, their_spot
from .window import LAYERS_FAR_AHEAD, Entry

SAME = 1e-6  # the distance of two weights that were loaded from one source
LEAST_TELLING = 4  # distinct values, from which on two weights are not equal by chance
LOADED_SHARE = 0.49  # of the weights, that are equal in programs which load the same
MOST_UNLOADED = 100
GIVEN = "The second side was given the first's initial weights."


class Offer(NamedTuple):
    """A part of one of the first side's weights, at its first use."""

    entry: Entry
    part: Part
    value: Value
    array: Any


class Likeness(NamedTuple):
    """What speaks for two weights being one, the weightiest first."""

    takes_the_same: bool  # their calls have the same input
    has_the_name: bool  # their layers have the same path
    is_equal: bool
    is_alike: bool  # they have the same role in the same kind of call


class Weights:
    """The second side's weights."""

    def __init__(self, context: Context) -> None:
        self._context, self._steering = context, context.steering
        self._table: WeightTable[Weight] = WeightTable(context.steering)
        self.links: dict[int, list[Link]] = {}  # by the token of the first side's weight
        self._alive = self._equal = self._unequal = 0
        self._unloaded: list[Parted] = []
        self.are_set_apart = False
        self._told_at = -1  # the step at which a weight was last found to have moved elsewhere, as the rest will have

    def get(self, tensor: Any) -> Weight | None:
        return self._table.get(tensor)

    @property
    def are_loaded(self) -> bool:
        """Whether the two programs start from the same weights, as far as they have been seen."""
        return self._equal > LOADED_SHARE * (self._equal + self._unequal)

    def enter(self, node: Node, position: int, hold: Callable[[Entry, Value], None]) -> Weight:
        """Pair a weight that a call is the first to use. `hold` is told of its counterpart before it is given that."""
        self._forget_the_dead()
        weight, call = Weight(), node.call
        tensor = call.operands[position]
        weight.tensor = self._table.put(tensor, weight)
        ours = self._steering.values(tensor)
        for part in call.parts(position) if ours is not None else ():
            offer = self._best(node, part, part.of(ours))
            if offer:
                link = Link(weight, part, offer.value.token, offer.part)
                weight.links.append(link)
                self.links.setdefault(link.token, []).append(link)
                if not (part.is_transposed or offer.part.is_transposed) and part.pieces == offer.part.pieces:
                    hold(offer.entry, offer.value)
                self._review(node, part, offer, ours)
                self.give(link, offer.array)
                weight.mark.token = link.token
        return weight

    def _forget_the_dead(self) -> None:
        """Let go of the leaves that a program makes anew in each step."""
        if len(self.links) > 2 * self._alive:
            self.links = {token: own for token, own in self.links.items() if own[0].weight.tensor() is not None}
            self._alive = len(self.links)

    def give(self, link: Link, theirs: Any, tensor: Any = None) -> None:
        """Put the first side's values into a weight, or into a tensor of its shape, such as its gradient."""
        tensor = link.weight.tensor() if tensor is None else tensor
        ours = self._steering.values(tensor)
        wanted = link.their_part.of(theirs).reshape(link.part.of(ours).shape)
        if link.part.pieces == 1:
            whole = wanted.T if link.part.is_transposed else wanted
        else:
            whole = ours.copy()
            link.part.of(whole)[...] = wanted
        if not agreement.are_identical(ours, whole):
            self._steering.overwrite(tensor, whole)

    def _best(self, node: Node, part: Part, ours: Any) -> Offer | None:
        """Return the first side's weight that is likeliest to be this one."""
        call, window = node.call, self._context.window
        tokens = {mark.token for mark in node.marks} - {0}
        best, best_likeness = None, None
        window.skip_to_weights()
        for entry in window.untaken(LAYERS_FAR_AHEAD):
            record = entry.record
            for other in record.parts:
                value = record.operands[other.operand]
                array = window.array(value)
                is_claimed = any(each.their_part == other for each in self.links.get(value.token, ()))
                if is_claimed or array is None or not agreement.fit(other.of(array).shape, ours.shape):
                    continue
                is_alike = (other.kind, other.role) == (part.kind, part.role)
                is_named = is_alike and _path(record.place.layer) == _path(call.place.layer)
                if is_named and not self._context.side.is_port:
                    return Offer(entry, other, value, array)
                is_equal = _is_telling(ours) and _are_same(ours, other.of(array))
                takes_the_same = is_alike and any(each.token in tokens for each in record.operands)
                are_other_layers = call.is_layer and call_kinds.LAYER.fullmatch(record.kind) and not is_alike
                likeness = Likeness(takes_the_same, is_named and bool(_path(call.place.layer)), is_equal, is_alike)
                is_possible = is_equal or (not are_other_layers and (any(likeness[:2]) or self._is_in_turn(entry)))
                if is_possible and (best_likeness is None or likeness > best_likeness):
                    best, best_likeness = Offer(entry, other, value, array), likeness
        return best

    def _is_in_turn(self, entry: Entry) -> bool:
        """Whether a weight that has little but its shape in its favour comes about now."""
        return entry in self._context.window.untaken(layers=3)

    def _review(self, node: Node, part: Part, offer: Offer, stored: Any) -> None:
        """Note how a weight compares with the first side's, before it is given that."""
        context, ours = self._context, part.of(stored)
        theirs, dtype = offer.part.of(offer.array), self._steering.dtype(node.call.operands[part.operand])
        parted = Parted(partings.WEIGHT, FORWARD, their_spot(offer.entry), spot_of(node), part.role, order=node.number)
        if dtype != offer.value.dtype and is_float(dtype):
            context.reporter.dtypes_differ(parted, offer.value.dtype, dtype)
        if _are_same(ours, theirs):
            self._equal += _is_telling(theirs)
        elif context.side.is_port and _is_telling(theirs) and _are_same(np.sort(ours, None), np.sort(theirs, None)):
            is_as_stored = part.pieces == offer.part.pieces and _are_same(stored.ravel(), offer.array.ravel())
            needs_transposing = part.is_transposed != offer.part.is_transposed
            way = partings.UNTRANSPOSED if is_as_stored and needs_transposing else partings.REARRANGED
            self._equal += 1
            context.reporter.differs(parted._replace(way=way, gap=self._gap(ours, theirs)))
        else:
            context.reporter.remark(Remark(GIVEN))
            self._unequal += 1
            if not offer.part.is_fresh and context.side.is_across_frameworks and len(self._unloaded) < MOST_UNLOADED:
                self._unloaded.append(parted._replace(gap=self._gap(ours, theirs)))

    def _gap(self, ours: Any, theirs: Any) -> Gap | None:
        allowance = Allowance.of("float32", is_same_code=True)
        return self._context.judge.verdict(ours, theirs.reshape(ours.shape), allowance).gap

    def report_unloaded(self) -> None:
        """Tell of the weights that differ in two programs which load the same. In two frameworks no seed does that."""
        for parted in self._unloaded if self.are_loaded else ():
            self._context.reporter.differs(parted)

    def set_apart(self) -> None:
        """Note that the second side has missed a step, and so has other weights."""
        self.are_set_apart = True
        for links in self.links.values():
            for link in links:
                link.weight.is_apart = True

    def refresh(self, value: Value, spots: tuple[Spot, Spot]) -> None:
        """Hold the weights that stand for one of the first side's to the values that it has sent again."""
        context, theirs = self._context, self._context.window.array(value)
        for link in self.links.get(value.token, ()):
            tensor = link.weight.tensor()
            if tensor is None:
                continue
            ours = link.part.of(self._steering.values(tensor))
            wanted = link.their_part.of(theirs).reshape(ours.shape)
            allowance = Allowance.of(self._steering.dtype(tensor), value.dtype, is_same_code=False)
            gap = context.judge.verdict(ours, wanted, allowance).gap
            if gap and context.side.is_port and not link.weight.is_apart and context.reporter.step() != self._told_at:
                self._told_at = context.reporter.step()
                moved = Parted(partings.MOVED, partings.STEP, *spots, link.part.role, gap)
                context.reporter.differs(link.weight.objection or moved)
            self.give(link, theirs)


def _path(layer: str | None) -> str:
    return (layer or "").partition("(")[0]


def _are_same(ours: Any, theirs: Any) -> bool:
    theirs = theirs.reshape(ours.shape)
    is_promising = not ours.size or abs(float(ours.flat[0].real) - float(theirs.flat[0].real)) <= 1e-3
    return is_promising and agreement.distance(ours, theirs) <= SAME


def _is_telling(array: Any) -> bool:
    return len(np.unique(array.flat[:: array.size // 64 | 1])) >= LEAST_TELLING
