"""The gradients that a backward pass has left with the weights.

One that is missing, or that holds an earlier pass's too, may never be used, as a GAN's discriminator's is not after the
generator's pass. So in a port it is only an objection, which is told if the weight's step then differs.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ....model import partings
from ....model.partings import BACKWARD, Gap, Parted, Spot
from ....model.recorded_call import CallSite
from . import agreement
from .context import Context
from .gradients import Backward
from .nodes import Flow, Link, Weight
from .records import BackwardBegan, SentGradient
from .reporter import spot_of, their_spot
from .side import Reached
from .weights import Weights
from .window import Entry


class WeightGradients:
    """The end of one pass."""

    def __init__(
        self, context: Context, weights: Weights, backward: Backward, theirs: BackwardBegan, place: CallSite
    ) -> None:
        self._context, self._weights, self._backward = context, weights, backward
        self._theirs, self._place = theirs, place
        self._has_objected = False  # to a missing gradient, which the layers before it will lack too

    def hold(self, reached: dict[int, Reached], *, stores: bool) -> None:
        """Compare each gradient with the first side's, and replace it. `reached` is by the weight's id."""
        window, met = self._context.window, set()
        while type(window.next().record) is SentGradient:
            entry = window.next()
            for link in self._weights.links.get(entry.record.value.token, ()):
                met.add(link.weight)
                self._hold_part(link, entry, reached.get(id(link.weight.tensor())), stores=stores)
            window.take(entry)
        window.take(window.next())
        for each in reached.values():
            weight = self._weights.get(each.weight)
            if weight and weight not in met:
                values = self._context.steering.values(each.gradient)
                weight.is_apart |= not weight.links
                if weight.links and values is not None and values.any():
                    self._object_to_absence(weight, weight.links[0], lacking=0)

    def _hold_part(self, link: Link, entry: Entry, own: Reached | None, *, stores: bool) -> None:
        context, weight, record = self._context, link.weight, entry.record
        whole = context.window.array(record.value)
        stored = context.steering.values(own.gradient) if own else None
        if whole is None or weight.user is None or (own and stored is None):
            weight.is_apart = True
            return
        theirs = link.their_part.of(whole)
        if own is None:
            if theirs.any():
                self._object_to_absence(weight, link, lacking=1)
            return
        context.reporter.made[BACKWARD] += 1
        if own.keeps != record.keeps or (own.keeps and weight.objection):
            if stores != self._theirs.stores:  # one side adds its passes up in its optimizer
                weight.is_apart = True
            elif own.keeps != record.keeps:
                gap = Gap("clears", "adds") if own.keeps else Gap("adds", "clears")
                spots = Spot("backward", self._theirs.place), Spot("backward", self._place)
                self._object(weight, Parted(partings.KEPT_GRADIENT, BACKWARD, *spots, gap=gap))
            return
        weight.objection, ours = None, link.part.of(stored)
        theirs = theirs.reshape(ours.shape)
        if agreement.are_identical(ours, theirs):
            self._backward.count(entry, weight.user, agreement.IDENTICAL)
        else:
            self._judge(link, entry, ours, theirs)
            self._weights.give(link, whole, own.gradient)
        if context.side.is_across_frameworks:
            weight.slopes = np.abs(context.steering.values(own.gradient))

    def _judge(self, link: Link, entry: Entry, ours: Any, theirs: Any) -> None:
        weight, backward = link.weight, self._backward
        node, flow = weight.user, weight.mark.flow or Flow()
        assert node is not None
        dtypes = self._context.steering.dtype(weight.tensor()), entry.record.value.dtype
        verdict = backward.verdict(node, flow, ours, theirs, dtypes, may_differ=False, part=link.part)
        if verdict:
            backward.count(entry, node, verdict)
        if verdict and verdict.gap and not flow.live_users() and not (ours.any() and theirs.any()):
            self._tell(self._absence(weight, link, lacking=int(not ours.any())))
        elif verdict and verdict.gap:
            backward.report(flow, node, verdict, f"the gradient of its {link.part.role}")

    def _absence(self, weight: Weight, link: Link, lacking: int) -> Parted:
        node, gap = weight.user, Gap("some", "none") if lacking else Gap("none", "some")
        spots = their_spot(node.partner if node else None), spot_of(node)
        return Parted(partings.NO_GRADIENT, BACKWARD, *spots, f"the gradient of its {link.part.role}", gap)

    def _object_to_absence(self, weight: Weight, link: Link, lacking: int) -> None:
        """Note that the first side (0) or the second (1) has given a weight no gradient."""
        self._object(weight, self._absence(weight, link, lacking))

    def _object(self, weight: Weight, parted: Parted) -> None:
        if self._context.steering.has_optimizer and self._context.side.is_port:
            weight.objection = parted
        else:
            weight.is_apart = True
            self._tell(parted)

    def _tell(self, parted: Parted) -> None:
        if not self._has_objected:
            self._has_objected = True
            self._context.reporter.differs(parted)
