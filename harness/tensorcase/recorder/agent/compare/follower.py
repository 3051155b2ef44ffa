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
from ....model.partings import Parted, Remark, Spot
from ....model.recorded_call import CallSite
from ..journal import Journal
from ..request import Role
from .agreement import Judge
from .calls import Call
from .channel import Closed, Reader
from .checkpoints import Checkpoints
from .context import Context
from .forward import Forward
from .gradients import Backward
from .marks import Marks
from .nodes import Mark
from .records import BackwardBegan, Called, Dropout, Ended, Stepped, Value
from .reporter import Reporter
from .side import AfterCall, Reached, SideRun
from .updates import Update
from .weight_gradients import WeightGradients
from .weights import Weights
from .window import Entry, Window

ONE_ENDS = "One side goes on from here, after the other has ended."


class Follower(SideRun):
    """The run that is held to the other."""

    def __init__(self, steering: Steering, journal: Journal, side: Role) -> None:
        super().__init__(steering, journal, side)
        self._reader = Reader(side.pipe, side.memory)
        self._window = Window(self._reader, is_port=side.is_port)
        self._reporter = Reporter(steering, journal, self._window, lambda: self.step)
        self._context = context = Context(steering, side, self._window, self._reporter, Judge(), Marks(steering))
        self._weights, self._checkpoints = Weights(context), Checkpoints(context)
        self._backward = Backward(context, self._checkpoints, self.guarded)
        self._forward = Forward(context, self._weights, self._checkpoints, self._backward, self.watch)
        self._ending: WeightGradients | None = None  # of the pass that is under way

    def close(self) -> None:
        self._reader.close()

    def _has_used(self, weight: Any) -> bool:
        return self._weights.get(weight) is not None

    def _before_call(self, call: Call, dropout: Dropout | None) -> AfterCall:
        window = self._window
        window.has_gpu |= self.has_gpu
        if window.ending:
            self._stop_at_a_failure(window.next())
        if self._forward.is_between_passes and call.is_layer:
            self._pass_a_step(call.place)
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
        self._pass_a_step(place)
        entry, self._ending = self._boundary(BackwardBegan, Spot("backward", place)), None
        if entry and not self._weights.are_set_apart:
            theirs = entry.record
            for tensor, value in zip(roots, theirs.roots):
                self._checkpoints.hold(tensor, self._context.marks.get(tensor) or Mark(), value, (theirs.place, place))
            self._backward.begin()
            self._ending = WeightGradients(self._context, self._weights, self._backward, theirs, place)
        if entry:
            self._window.take(entry)

    def _after_backward(self, reached: dict[int, Reached], stores: bool) -> None:
        if self._ending:
            self._ending.hold(reached, stores=stores)
        self._backward.end(list(filter(None, (self._weights.get(each.weight) for each in reached.values()))))
        self._forward.is_between_passes = True

    def _before_step(self, optimizer: Optimizer, place: CallSite) -> Callable[[], None]:
        update = Update(self._context, self._weights, optimizer, place)

        def after() -> None:
            if self.side.is_port and not self._window.step_ahead():
                return  # the first side may move its weights by hand. They are compared when they are next used
            entry = self._boundary(Stepped, Spot(optimizer.name, place))
            if entry:
                self._window.take(entry)
                update.hold(entry.record)

        return after

    def _pass_a_step(self, place: CallSite) -> None:
        """Go past a step of the first side's that a port has not taken. It must have moved its weights by hand."""
        entry = self._window.step_ahead() if self.side.is_port and self._forward.is_between_passes else None
        if entry is None:
            return
        self._window.take(entry)
        spots = Spot(entry.record.name, entry.record.place), Spot(place=place._replace(layer=None))
        while type(self._window.next().record) is Value:
            moved = self._window.next()
            if moved.record.block:
                self._weights.refresh(moved.record, spots)
                self._window.settle(moved)
            self._window.take(moved)

    def _end(self, has_failed: bool) -> None:
        if not has_failed:
            self._pass_a_step(CallSite())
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
