"""What the second side tells the controller: each difference once, and now and then how much has been compared."""

from __future__ import annotations

import time
from collections import Counter
from contextlib import suppress
from typing import Any, Callable, Hashable

import numpy as np

from ....frameworks.steering import Steering
from ....model import partings, wire
from ....model.partings import FORWARD, Gap, Parted, Remark, Spot, Tally
from ....model.recorded_call import CallSite, Gradient, RecordedArray, RecordedCall, RecordedResult
from .. import summaries
from ..call_writer import CallWriter, describe_array
from ..journal import Journal
from ..request import Role
from ..spool import NoRoom, Spool
from .nodes import Node
from .window import Entry, Window

MOST_DIFFERENCES, MOST_REMARKS = 100, 10
MOST_WITH_VALUES = 20  # differences whose operands are kept for the controller
MOST_KEPT = 1 << 21  # elements of one of those
EVERY_STEP = 64  # up to here each step is told of, and then ever fewer
MOST_LAYERS = 2000


class Reporter:
    """The second side's end of the journal."""

    def __init__(self, steering: Steering, journal: Journal, window: Window, step: Callable[[], int]) -> None:
        self._steering, self._journal, self._window, self.step = steering, journal, window, step
        self._writer = CallWriter(steering.hooks, declared_names=True, most_items=16)
        self._spool = Spool(journal.folder)
        self._told: dict[Hashable, str] = {}
        self._remarks: set[Remark] = set()
        self._levels: dict[str, dict[str, float]] = {}
        self._repeats: Counter[str] = Counter()
        self._last_step, self._began, self._due = 0, time.monotonic(), 0.0
        self.made: Counter[str] = Counter()
        self.compared: Counter[str] = Counter()
        self._dtypes: set[tuple[str, str]] = set()  # the pairs that have been told of
        self.number = 0  # of the latest call

    def differs(self, parted: Parted, node: Node | None = None, others: list[Node] | None = None) -> None:
        """Tell of a difference, with the call of `node` as the second side's, unless its place has had one."""
        is_slight = parted.may_be_rounding  # it must not hide a larger one at the same place
        first, second = parted.first, parted.second
        settings = tuple(name for name, each in first.settings.items() if second.settings.get(name, each) != each)
        key = parted.way, parted.stage, first.op, first.place.line, second.op, second.place.line, settings
        told = self._told.get((key, False)) or self._told.get((key, is_slight))
        if told:
            self._repeats[told] += 1
        elif len(self._told) < MOST_DIFFERENCES:
            self._told[key, is_slight] = str(len(self._told) + 1)
            if node:
                second = second._replace(call=self._record(node, parted.stage))
            more = [spot_of(each)._replace(call=self._record(each, parted.stage)) for each in others or ()]
            parted = parted._replace(second=second, others=more, number=len(self._told))
            self._journal.write(
                parted._replace(step=node.step if node else self.step(), order=parted.order or self.number)
            )

    def dtypes_differ(self, parted: Parted, theirs: str, ours: str) -> None:
        """Tell of two dtypes where they first meet. All that is computed from them will differ in the same way."""
        if (theirs, ours) not in self._dtypes:
            self._dtypes.add((theirs, ours))
            self.differs(parted._replace(way=partings.DTYPE, gap=Gap(theirs, ours)))

    def remark(self, remark: Remark) -> None:
        is_new = remark not in self._remarks
        if is_new and sum(each.text == remark.text for each in self._remarks) < MOST_REMARKS:
            self._remarks.add(remark)
            self._journal.write(remark)

    def settle(self, node: Node | None, *, is_compared: bool = True) -> None:
        """Note that nothing more can be learnt of a call, nor of those that led to it."""
        if node and not node.is_settled:
            for each in node.unsettled() if node.depth > 1 else (node,):
                each.is_settled = True
                self.compared[FORWARD] += is_compared and each.is_counted

    def note_level(self, stage: str, place: CallSite, level: float) -> None:
        """Note how far apart the sides were in a layer, or at a line that is in none."""
        levels = self._levels.setdefault(stage, {})
        layer = place.layer or (f"line {place.line.number}" if place.line else "")
        if level >= levels.get(layer, 0) and len(levels) < MOST_LAYERS:
            levels[layer] = level

    def pass_time(self) -> None:
        """Tell what has been compared, if that is due. It is ever less often, so that the journal stays small."""
        step = self.step()
        if step - self._last_step > step // EVERY_STEP or time.monotonic() > self._due:
            self.tell()

    def tell(self, *, is_last: bool = False) -> None:
        window, now = self._window, time.monotonic()
        counts = self.compared, self.made, window.compared, window.made, self._repeats
        self._journal.write(Tally(self._last_step, self._levels, *counts, is_last))
        for each in (*counts, self._levels):
            each.clear()
        self._last_step, self._due = self.step(), now + max(5.0, (now - self._began) / EVERY_STEP)

    def _record(self, node: Node, stage: str) -> RecordedCall | None:
        """Return the record of a call, with its operands in private files."""
        call = node.call
        if call.callee.owner or not (call.callee.prefix or call.arguments):
            return None
        flowing = {id(tensor) for tensor, mark in zip(call.operands, node.marks) if mark.flow}

        def describe(array: Any) -> RecordedArray:
            return self._described(array)._replace(grad=id(array) in flowing and stage != FORWARD)

        record = self._writer.write(call.callee, call.arguments, call.keywords, None, describe)
        arrived = [(n, flow.gradient) for n, flow in enumerate(node.flows) if flow and flow.gradient is not None]
        return record._replace(
            results=[RecordedResult(number, *each) for number, each in enumerate(node.results)],
            several=node.several,
            gradient=Gradient(self._described(arrived[0][1]), arrived[0][0]) if arrived and stage != FORWARD else None,
            place=call.place,
            records_graph=stage != FORWARD,
            autocast=node.autocast,
        )

    def _described(self, array: Any) -> RecordedArray:
        is_raw = isinstance(array, np.ndarray)
        values = array if is_raw else self._steering.values(array)
        facts = None if is_raw else self._steering.hooks.facts(array)
        described = describe_array(self._steering.emitter, array)
        described = described._replace(summary=summaries.of(values), offset=bool(facts and facts[2]))
        is_kept = values is not None and values.size <= MOST_KEPT and len(self._told) <= MOST_WITH_VALUES
        with suppress(NoRoom):
            if is_kept and self._spool.has_room(values.nbytes):
                return described._replace(path=self._spool.save(np.array(values, order="C")))
        return described


def spot_of(node: Node | None) -> Spot:
    return Spot(node.call.name, node.call.place, options=_shown(node.call.options)) if node else Spot()


def their_spot(entry: Entry | None) -> Spot:
    if entry is None:
        return Spot()
    record = entry.record
    return Spot(record.name, record.place, wire.loads(record.record) if record.record else None, _shown(record.options))


def _shown(options: Any) -> str:
    positional, named = options
    return f"({', '.join([*map(str, positional), *(f'{name}={each}' for name, each in named)])})"


def parted_at(side: Role, node: Node, what: str = "result") -> Parted:
    """Return the difference of a call from its partner, but for how far apart they are."""
    assert node.partner is not None
    is_alike = not side.is_port and node.partner.record.options == node.call.options
    spots = their_spot(node.partner), spot_of(node)
    return Parted(partings.VALUES, FORWARD, *spots, what, order=node.number, same_options=is_alike)
