"""The second side. It compares each result with the first side's, and then goes on from the first side's values.

So two calls that are paired have identical operands, and rounding cannot grow over a run.
"""

from __future__ import annotations

import math
from typing import Any, Callable

import numpy as np

from ....frameworks.steering import Steering
from ....frameworks.training import Optimizer
from ....model import partings
from ....model.partings import FORWARD, Parted, Remark, Spot
from ....model.recorded_call import CallSite
from ..journal import Journal
from ..request import Side
from . import side
from .agreement import Judge
from .calls import Call
from .channel import Closed, Reader
from .checkpoints import Checkpoints
from .context import Context
from .forward import Forward
from .gradients import Backward
from .marks import Marks
from .nodes import Mark
from .records import BackwardBegan, Called, Dropout, Ended, Stepped
from .reporter import Reporter
from .side import AfterCall, Gradients, Run
from .updates import Update
from .weights import Weights
from .window import Entry, Window

ONE_ENDS = "One side goes on from here, after the other has ended."


class Follower(Run):
    """The run that is held to the other."""

    def __init__(self, steering: Steering, journal: Journal, side: Side) -> None:
        super().__init__(steering, journal, side)
        self._reader = Reader(side.pipe, side.memory)
        self._window = Window(self._reader, is_port=side.is_port)
        self._reporter = Reporter(steering, journal, self._window, lambda: self.step)
        self._context = context = Context(steering, side, self._window, self._reporter, Judge(), Marks(steering))
        self._weights, self._checkpoints = Weights(context), Checkpoints(context)
        self._backward = Backward(context, self._weights, self._checkpoints, self.guarded)
        self._forward = Forward(context, self._weights, self._checkpoints, self._backward)
        self._pass_ended = 0  # the number of the record at which the first side's last backward pass ended

    def close(self) -> None:
        self._reader.close()

    def _has_used(self, weight: Any) -> bool:
        return self._weights.get(weight) is not None

    def _before_call(self, call: Call, dropout: Dropout | None) -> AfterCall:
        window = self._window
        window.has_gpu |= self.has_gpu
        if window.ending:
            self._stop_at_a_failure(window.next())
        self._reporter.pass_time()
        return self._forward.before(call, dropout)

    def _stop_at_a_failure(self, entry: Entry) -> None:
        """Raise Closed if the first side has failed here, since all that follows would be missing there."""
        if type(entry.record) is Ended and entry.record.has_failed:
            self._finish()
            raise Closed

    def _boundary(self, kind: type, second: Spot) -> Entry | None:
        """Go on to the first side's backward pass, step or end, and return it. None if it has none here."""
        while True:
            entry = self._window.next_boundary()
            self._stop_at_a_failure(entry)
            self._forward.dropouts.report_missing(second.place, before=entry.number)
            record = entry.record
            if type(record) is kind:
                return entry
            is_passed_over = type(record) is Stepped or kind is Ended
            first = Spot(getattr(record, "name", "backward"), record.place) if is_passed_over else Spot()
            spots = first, Spot(place=second.place) if is_passed_over else second
            if self.side.is_port and Ended in (kind, type(record)):
                self._reporter.remark(Remark(ONE_ENDS, spots[0].place, spots[1].place))
            elif not self._weights.are_set_apart:
                stage = partings.STEP if Stepped in (kind, type(record)) else partings.BACKWARD
                self._reporter.differs(Parted(partings.PATH, stage, *spots))
            self._weights.set_apart()
            if not is_passed_over:
                return None
            self._window.take(entry)

    def _before_backward(self, roots: list[Any], place: CallSite, stores: bool) -> None:
        entry = self._boundary(BackwardBegan, Spot("backward", place))
        theirs = entry.record if entry and not self._weights.are_set_apart else None
        if theirs:
            for tensor, value in zip(roots, theirs.roots):
                self._checkpoints.hold(tensor, self._context.marks.get(tensor) or Mark(), value, (theirs.place, place))
        keeps = stores and side.holds_gradients(self.steering, [each.tensor() for each in self._backward.used.values()])
        self._backward.begin(theirs, place, stores=stores, keeps=keeps)
        if entry:
            self._window.take(entry)

    def _after_backward(self, returned: Gradients | None) -> None:
        self._backward.end(returned, forgets=returned is None or self._thread.is_stepping)
        self._forward.stretches.aside, self._pass_ended = 0, self._window.cursor

    def _before_step(self, optimizer: Optimizer, place: CallSite) -> Callable[[], None]:
        update = Update(self._context, self._weights, optimizer, place)

        def after() -> None:
            entry = self._boundary(Stepped, Spot(optimizer.name, place))
            if entry:
                passed_over = [each for each in self._window.behind() if each.number >= self._pass_ended]
                self._window.take(entry)
                if update.hold(entry.record):  # that covers whatever either side did to its gradients beforehand
                    self._reporter.compared[FORWARD] += self._forward.stretches.aside
                    for each in passed_over:
                        self._window.settle(each)
            self._forward.stretches.aside = 0
            self._backward.forget()

        return after

    def _end(self, has_failed: bool) -> None:
        if not has_failed:
            following = self._window.next().record
            if type(following) is Called and not self.side.is_port:
                self._reporter.remark(Remark(ONE_ENDS, following.place))
            self._boundary(Ended, Spot())
        self._finish()

    def _finish(self) -> None:
        self._forward.stretches.look_back(math.inf)
        self._weights.report_unloaded()
        self._reporter.tell(is_last=True)

    def guarded(self, work: Callable[..., Any], *arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return super().guarded(work, *arguments)
