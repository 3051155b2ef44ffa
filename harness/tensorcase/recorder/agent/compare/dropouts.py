"""The dropout of two sides whose generators differ. It is left out of both runs, and its settings are compared."""

from __future__ import annotations

from ....model import partings
from ....model.partings import FORWARD, Gap, Parted, Spot
from ....model.recorded_call import CallSite
from . import agreement
from .checkpoints import Checkpoints
from .context import Context
from .nodes import Node
from .pairing import Pairing
from .records import Dropout
from .reporter import spot_of, their_spot
from .window import MOST_BEHIND, Entry

NONE = "drops nothing"


class Dropouts:
    """The pairing of the two sides' dropout."""

    def __init__(self, context: Context, pairing: Pairing, checkpoints: Checkpoints) -> None:
        self._context, self._window, self._pairing = context, context.window, pairing
        self._checkpoints = checkpoints

    def pair(self, node: Node, ours: Dropout) -> None:
        """Hold a call's dropout to the first side's."""
        window, entry = self._window, self._counterpart(node, ours)
        if entry is None:
            size = agreement.count(node.call.shapes[0])
            drawn = [
                value for each in window.untaken(layers=1) if each.record.is_random for value in each.record.results
            ]
            if not any(agreement.count(each.shape) == size for each in drawn):  # or it may drop by hand
                near = getattr(window.next().record, "place", Spot().place)
                self._report(Spot(place=near), spot_of(node), NONE, _words(ours))
            return
        del window.dropouts[entry.number]
        theirs = entry.record.dropout
        if not theirs.is_inner:
            window.take(entry, moves=False)
        if _words(theirs) != _words(ours):
            self._report(their_spot(entry), spot_of(node), _words(theirs), _words(ours))

    def _counterpart(self, node: Node, ours: Dropout) -> Entry | None:
        window, tensor, mark = self._window, node.call.operands[0], node.marks[0]
        shape = node.call.shapes[0]
        near = [each for each in window.untaken(layers=4) if each.number in window.dropouts]
        for entry in near:
            if self._pairing.is_same(tensor, mark, entry.record.operands[0]):
                return entry
        nearest = {each.number for each in window.untaken(layers=0)}
        for entry in near:
            if ours.is_inner or (entry.record.dropout.is_inner and len(shape) > 2 and not mark.token):
                return entry
            is_as_large = agreement.count(entry.record.operands[0].shape) == agreement.count(shape)
            if is_as_large and (entry.number in nearest or (mark.node and entry.record.dropout == ours)):
                return entry
        return None

    def look_back(self, place: CallSite) -> None:
        if self._window.dropouts:
            self.report_missing(place, before=self._window.cursor - MOST_BEHIND // 2)

    def report_missing(self, place: CallSite, *, before: int) -> None:
        """Tell of the first side's dropout, in records before this one, that the second side has gone without."""
        dropouts = self._window.dropouts
        for number in [each for each in dropouts if each < before]:
            entry = dropouts.pop(number)
            is_amid_compared = entry.is_settled or any(each.is_settled for each in entry.parents)
            if is_amid_compared and not self._checkpoints.has_unknowns:  # or it may drop with numbers of its own
                self._report(their_spot(entry), Spot(place=place), _words(entry.record.dropout), NONE)

    def _report(self, first: Spot, second: Spot, theirs: str, ours: str) -> None:
        self._context.reporter.differs(Parted(partings.DROPOUT, FORWARD, first, second, gap=Gap(theirs, ours)))


def _words(dropout: Dropout) -> str:
    scaling = "leaves the rest as they are" if dropout.scale == 1 else f"scales the rest by {dropout.scale:.3g}"
    return f"drops {dropout.rate:.3g} of the {'channels' if dropout.is_by_channel else 'elements'} and {scaling}"
