"""The second side's optimizer steps. Each weight's movement is compared with the first side's, and replaced by it."""

from __future__ import annotations

from typing import Any

import numpy as np

from ....engine.tolerance import EPS
from ....frameworks.training import Optimizer
from ....model import partings
from ....model.partings import STEP, Parted, Spot
from ....model.recorded_call import CallSite
from . import agreement, side
from .context import Context
from .nodes import Link
from .records import Stepped, Value
from .weights import Weights
from .window import Entry

# What a movement may be off by. Adam's correction of bias, in float32, is that of 1 - 0.999.
MOVEMENT_ROUNDINGS, HALF_ROUNDINGS, WEIGHT_ROUNDINGS = 2048, 8, 4


class Update:
    """One step, from just before it."""

    def __init__(self, context: Context, weights: Weights, optimizer: Optimizer, place: CallSite) -> None:
        self._context, self._weights, self._optimizer, self._place = context, weights, optimizer, place
        self._steering = steering = context.steering
        self._has_objected = False
        self._tensors = steering.weights_of(optimizer)
        self._before = {id(each): _copy(steering.values(each)) for each in self._tensors}

    def hold(self, theirs: Stepped) -> None:
        """Compare each weight once the step has been taken."""
        window, reporter = self._context.window, self._context.reporter
        reporter.made[STEP] += sum(
            max(1, len(weight.links))
            for weight in map(self._weights.get, self._tensors)
            if weight and weight.is_trained
        )
        for position in range(theirs.weights):
            entry = window.next()
            if type(entry.record) is not Value:
                break
            array = window.array(entry.record)
            links = self._weights.links.get(entry.record.token, ()) if array is not None else ()
            for link in links:
                self._hold_weight(link, entry, array, theirs)
            if not links and array is not None and not self._context.side.is_port and position < len(self._tensors):
                self._give_unused(self._tensors[position], array)
            window.take(entry)

    def _give_unused(self, tensor: Any, array: Any) -> None:
        """Keep a weight from drifting that no call was heard to use, as one of compiled code."""
        ours = self._steering.values(tensor)
        if ours is not None and ours.shape == array.shape:
            self._steering.overwrite(tensor, array)

    def _hold_weight(self, link: Link, entry: Entry, array: Any, stepped: Stepped) -> None:
        context, tensor, node = self._context, link.weight.tensor(), link.weight.user
        if tensor is None:
            return
        ours = link.part.of(self._steering.values(tensor))
        theirs, verdict = link.their_part.of(array).reshape(ours.shape), agreement.IDENTICAL
        is_judged = not link.weight.is_apart and self._optimizer.name != "LBFGS"  # which makes many passes
        if is_judged and not agreement.are_identical(ours, theirs):
            before = self._before.get(id(tensor))
            before = ours if before is None else link.part.of(before)
            allowed = self._allowed(link, before, ours, theirs, stepped, entry.record.dtype)
            verdict = agreement.of_movements(ours - before, theirs - before, allowed)
        if is_judged and entry.stage:
            context.window.settle(entry)
            context.reporter.compared[STEP] += 1
            context.reporter.note_level(STEP, node.call.place if node else self._place, verdict.level)
        if verdict.gap and link.weight.objection:
            link.weight.is_apart = True
            if not self._has_objected:  # the other weights will have the same cause
                self._has_objected = True
                context.reporter.differs(link.weight.objection)
        elif verdict.gap:
            first = Spot(stepped.name, stepped.place, settings=stepped.settings)
            place = self._place._replace(layer=node.call.place.layer if node else None)
            second = Spot(self._optimizer.name, place, settings=side.shown_settings(self._steering, self._optimizer))
            context.reporter.differs(Parted(partings.UPDATE, STEP, first, second, link.part.role, verdict.gap))
        if not (is_judged and verdict.is_identical):
            self._weights.give(link, array)

    def _allowed(self, link: Link, before: Any, ours: Any, theirs: Any, stepped: Stepped, dtype: str) -> Any:
        """Return what each element's movement may be off by."""
        unit = max(EPS.get(each, 0.0) for each in (dtype, self._steering.dtype(link.weight.tensor())))
        movement = np.maximum(np.abs(theirs - before), np.abs(ours - before))
        movement = np.where(movement < np.inf, movement, 0)
        usual = agreement.sizes(movement)[0]
        share = unit * (HALF_ROUNDINGS if unit > EPS["float32"] else MOVEMENT_ROUNDINGS)
        least = max(stepped.least_gradient, self._steering.least_gradient(self._optimizer))
        if least and self._context.side.is_across_frameworks and link.weight.slopes is not None:
            share = share + np.minimum(1, 2 * least / link.part.of(link.weight.slopes))
        return share * (movement + usual) + WEIGHT_ROUNDINGS * unit * np.nan_to_num(np.abs(before))


def _copy(array: Any) -> Any:
    return None if array is None else array.copy(order="K")
