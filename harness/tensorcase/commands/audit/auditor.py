"""The auditor, which turns the recorder's events into tasks, and has the workers judge those."""

import itertools
from collections.abc import Callable

from tensorcase.commands.audit import draws, expectations, tasks
from tensorcase.commands.audit.alarms import Affected, Alarms
from tensorcase.commands.audit.expectations import Uncheckable
from tensorcase.commands.audit.ledger import BACKWARD, FORWARD, Kind, Ledger, layout_of
from tensorcase.commands.audit.sample import Sample
from tensorcase.commands.audit.subject import AuditSubject
from tensorcase.commands.audit.tasks import CheckTask, SampleTask, Task
from tensorcase.errors import Broken
from tensorcase.model import call_kinds
from tensorcase.model.events import (
    Accident,
    Event,
    KindsCounted,
    KindSeen,
    NewKind,
    NotSampled,
    PartLeftOut,
    RecorderFault,
    Unseen,
    Withdrawn,
)
from tensorcase.model.judgement import Judgement, Trial
from tensorcase.model.recorded_call import Gradient
from tensorcase.model.samples import SECOND, SampleClosed, Sampled
from tensorcase.runtime import confinement
from tensorcase.runtime.session import JobFailed
from tensorcase.search import calls
from tensorcase.search.checker import Checker

BATCH = 48
BATCH_SECONDS = 5.0
OUT_OF_TIME = "the time ran out"
RANDOM = "it is random"
CUT_DOWN = "cut down"  # among what a kind has been tried with: a corner of its operands


class Auditor:
    """The queue of what is to be judged, with the ledger and the findings so far."""

    def __init__(self, checker_for: Callable[[str, str], Checker | None]) -> None:
        """Start with nothing seen. `checker_for` gives the checker for a framework and a device, if there is one."""
        self._checker_for = checker_for
        self.ledger, self._alarms = Ledger(), Alarms()
        self._open: dict[str, Sampled] = {}  # the samples that await their backward pass
        self._closed: list[Sample] = []
        self._pending: list[Task] = []
        self._numbers = itertools.count()

    @property
    def affected(self) -> list[Affected]:
        return self._alarms.affected

    @property
    def waiting(self) -> int:
        return len(self._closed) + len(self._pending)

    def note(self, event: Event) -> None:
        """Take in one event of the recorder's."""
        ledger, kinds = self.ledger, self.ledger.kinds
        match event:
            case NewKind(name, call, computes, is_readable):
                self._note_kind(name, Kind(call, computes, is_readable))
            case KindSeen(name) if name in kinds:
                kinds[name].see(event)
            case KindsCounted(counts):
                for name in counts.keys() & kinds.keys():
                    kinds[name].calls += counts[name]
            case NotSampled(name, reason) if name in kinds:
                kinds[name].leave(FORWARD, reason)
                self._make_up(kinds[name], None)
            case PartLeftOut(name, reason) if name in kinds:
                kinds[name].parts_left_out.add(reason)
            case Sampled():
                self._open[event.id] = event
            case SampleClosed(name) if name in self._open:
                self._close(event)
            case Accident():
                ledger.accidents.append(event)
            case Withdrawn(accident):
                ledger.accidents.remove(accident)
            case Unseen(what):
                ledger.note_unseen(what)
            case RecorderFault(traceback):
                ledger.faults.append(f"tensorcase itself failed while watching, and saw no more:\n{traceback}")

    def _note_kind(self, name: str, kind: Kind) -> None:
        self.ledger.kinds[name] = kind
        if not kind.call.name or (kind.call.obstacle and not kind.call.custom):
            kind.leave(FORWARD, kind.call.obstacle)
        elif not kind.is_readable:
            self._make_up(kind, None)

    def _close(self, closed: SampleClosed) -> None:
        event = self._open.pop(closed.id)
        self._closed.append(Sample(self.ledger.kinds[event.kind], event, closed))

    def finish(self) -> None:
        """Hear that the program has ended. Each layout of a gradient that no sample has had gets a made-up check."""
        for name in list(self._open):
            self._close(SampleClosed(name))
        self._route_all()
        for kind in self.ledger.kinds.values():
            for gradient in kind.gradients.values():
                self._make_up(kind, gradient)

    def _make_up(self, kind: Kind, gradient: Gradient | None) -> None:
        """Queue a check of a kind on made-up values, unless that stage has been tried."""
        key = gradient and layout_of(gradient)
        if key in kind.tried or kind.call.compiled:
            return
        kind.tried.add(key)
        try:
            subject = AuditSubject.of(kind.call)
            if expectations.is_random(subject.call):
                raise Uncheckable(RANDOM)
        except Uncheckable as reason:
            kind.obstacles.setdefault(BACKWARD if gradient else FORWARD, str(reason))
            return
        subject = subject.in_backward(gradient) if gradient else subject
        counts = not kind.is_readable or gradient is not None  # a forward pass that was too large is not judged by it
        self._queue(CheckTask(self._name(subject), kind, subject, None, counts=counts))

    def _name(self, subject: AuditSubject) -> str:
        return f"{subject.op}/{next(self._numbers)}"

    def _queue(self, task: Task) -> None:
        if task.sample:
            task.sample.users += 1
        self._pending.append(task)

    def _route_all(self) -> None:
        while self._closed:
            sample = self._closed.pop(0)
            sample.users += 1
            try:
                self._route(sample)
            except Uncheckable as reason:
                for stage in FORWARD, *([BACKWARD] if sample.gradient else []):
                    sample.kind.leave(stage, str(reason))
            finally:
                sample.release()

    def _route(self, sample: Sample) -> None:
        """Judge a sample here if no worker is needed, and otherwise queue its tasks. Raises Uncheckable."""
        kind, event, closed = sample.kind, sample.event, sample.closed
        kind.tried.update([None, sample.layout])
        if closed.obstacle:
            raise Uncheckable(closed.obstacle)
        if closed.judgement and self._accept_from_twin(sample, closed.judgement):
            return
        if event.call.compiled or not event.results:
            raise Uncheckable("it gives no tensor" if not event.results else "it could not be repeated eagerly")
        if not (event.call.prefix or event.call.arguments or event.call.source):
            raise Uncheckable("it is a method that was called without its tensor")
        call = calls.from_record(event.call)
        is_named_random = expectations.is_random(call) and sample.kind.computes
        if (event.reseeding or is_named_random) and (judgement := draws.judge(call, sample)):
            tasks.accept(sample, judgement, self.ledger, self._alarms, None)
            return
        # What only draws has nothing else to be compared with, and what draws unseen cannot be made to draw again.
        if is_named_random and (call_kinds.RANDOM.fullmatch(call.op) or not event.reseeding):
            raise Uncheckable(RANDOM)
        subject = AuditSubject.of(event.call)
        self._queue(SampleTask(self._name(subject), kind, subject, sample))
        writes_a_view = subject.target and subject.call.operands[subject.target].strided
        cut_down = CUT_DOWN, bool(sample.gradient)
        if (writes_a_view or not sample.is_small) and cut_down not in kind.tried and not event.reseeding:
            kind.tried.add(cut_down)
            self._queue(CheckTask(self._name(subject), kind, sample.staged(subject), sample))

    def _accept_from_twin(self, sample: Sample, judgement: Judgement) -> bool:
        """Take the judgement that a fork of the program gave. Returns False if a worker should try in its place."""
        call = sample.event.call
        is_refused = judgement.text and not judgement.failures and not confinement.BLOCKED.search(judgement.text)
        if is_refused and call.custom and not call.obstacle:
            return False
        has_a_script = any(not each.target.startswith(SECOND) for each in judgement.failures)
        tasks.accept(sample, judgement, self.ledger, self._alarms, self._tools(sample) if has_a_script else None)
        return True

    def _tools(self, sample: Sample) -> tuple[Checker, AuditSubject] | None:
        """Return what can write a script for a custom function, if its code can be copied and confined."""
        if sample.event.call.compiled:
            return None
        try:
            subject = AuditSubject.of(sample.event.call)
        except Uncheckable:
            return None
        checker = self._checker_for(subject.framework, subject.device)
        if checker is None or not (checker.session.start() and checker.session.confinement):
            return None
        return checker, subject

    def work(self) -> None:
        """Judge one batch of what is waiting."""
        self._route_all()
        if not self._pending:
            return
        first = self._pending[0].subject
        alike = [
            each
            for each in self._pending
            if (each.subject.framework, each.subject.device) == (first.framework, first.device)
        ]
        checker, tried = self._checker_for(first.framework, first.device), []
        if checker:
            checker.session.start()
        for task in alike[:BATCH]:
            if checker is None:
                self._end(task, f"{first.framework} was not the chosen framework")
            elif task.subject.setup and not checker.session.confinement:
                self._end(task, f"it would run your code again, and {confinement.UNAVAILABLE}")
            elif trial := task.trial(checker):
                tried.append((task, trial))
            else:
                self._end(task)
        if checker:
            self._conclude(checker, tried)

    def _conclude(self, checker: Checker, tried: list[tuple[Task, Trial]]) -> None:
        for (task, _), judgement in zip(tried, _judge(checker, [trial for _, trial in tried]), strict=False):
            try:
                if isinstance(judgement, Broken):
                    raise judgement
                if task.conclude(checker, judgement, self.ledger, self._alarms):
                    self._end(task)
                    del checker.operators[task.name]
            except Broken as error:
                if checker.session.failure:
                    raise
                self._fault(task, error)

    def _fault(self, task: Task, error: Broken) -> None:
        """Give up a task whose trial raised. That is a fault of ours, unless it came from the user's copied code."""
        text = error.error if isinstance(error, JobFailed) else str(error)
        if 'File "<setup>"' in text and task.subject.setup:
            self._end(task, f"its code cannot be run apart: {text.strip().splitlines()[-1]}")
        else:
            self.ledger.faults.append(str(error))
            self._end(task, "tensorcase itself failed")

    def _end(self, task: Task, reason: str = "") -> None:
        """Take a task off the queue. With a reason, it was not judged."""
        self._pending.remove(task)
        if reason:
            task.give_up(reason)
        if task.sample:
            task.sample.release()

    def give_up(self) -> None:
        """Count all that is still waiting as unjudged."""
        for sample in self._closed:
            sample.kind.leave(FORWARD, OUT_OF_TIME)
        self._closed.clear()
        for task in list(self._pending):
            self._end(task, OUT_OF_TIME)


def _judge(checker: Checker, trials: list[Trial]) -> list[Judgement | Broken]:
    """Return a judgement of each of the first trials, as many as there was time for."""
    try:
        return list(checker.run(trials, seconds=BATCH_SECONDS))
    except Broken as error:  # one trial's fault must not cost the others
        return [error] if len(trials) == 1 else [judgement for each in trials for judgement in _judge(checker, [each])]
