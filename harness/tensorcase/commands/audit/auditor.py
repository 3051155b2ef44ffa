"""Turn the recorder's events into checks, and keep the account of what was and was not checked."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tensorcase.commands.audit import sizes, subjects
from tensorcase.commands.audit.alarms import Affected, Alarms, Unconfirmed
from tensorcase.commands.audit.expectations import Uncheckable
from tensorcase.commands.audit.subjects import Subject
from tensorcase.errors import Broken
from tensorcase.model import dtypes
from tensorcase.model.events import Accident, Event, KindSeen, NewKind, RecorderFault, Unseen
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.recorded_call import CallSite
from tensorcase.runtime import confinement
from tensorcase.search import causes
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check

BATCH = 48
BATCH_SECONDS = 5.0
# The rules that check answers.
OF_VALUES = {"contiguous", "wider", "form", "numpy", "float64", "cpu", "differences", "other-operands"}
WIDEST = {"float64", "complex128"}
REFUSED = "it refused the made-up operands"
BLOCKED = "it writes a file or uses the network, which a check may not"
OUT_OF_TIME = "the time ran out"


@dataclass(eq=False)
class Job:
    name: str
    kind: str
    subject: Subject
    attempts: Iterator[Check]
    places: list[CallSite] = field(default_factory=list)
    obstacle: str = "it is too large, or its indices cannot be made up"  # if no attempt is left


class Auditor:
    def __init__(self, checker_for: Callable[[str, str], Checker | None]) -> None:
        """`checker_for` takes a framework and a device."""
        self._checker_for = checker_for
        self._subjects: dict[str, Subject] = {}
        self._jobs: dict[tuple[Any, ...], Job] = {}
        self._pending: list[Job] = []
        self._judged: dict[str, Judgement] = {}
        self._alarms = Alarms()
        self.calls = 0
        self._checked: set[str] = set()
        self.unchecked: dict[str, Counter[str]] = defaultdict(Counter)  # by reason, the kinds of each operator
        self.unseen: list[str] = []
        self.accidents: list[Accident] = []
        self.faults: list[str] = []
        self.stopped = False

    @property
    def affected(self) -> list[Affected]:
        return self._alarms.affected

    @property
    def checked(self) -> int:
        """Kinds of call, in one stage or both."""
        return len(self._checked)

    @property
    def waiting(self) -> int:
        return len(self._pending)

    def note(self, event: Event) -> None:
        match event:
            case NewKind(kind, call) if kind not in self._subjects:
                try:
                    self._subjects[kind] = Subject.of(call)
                except Uncheckable as reason:
                    self.unchecked[str(reason)][subjects.name_of(call)] += 1
            case KindSeen(kind) if kind in self._subjects:
                self._queue(event)
            case Accident():
                self.accidents.append(event)
            case Unseen(what):
                self.note_unseen(what)
            case RecorderFault(traceback):
                self.faults.append(f"tensorcase itself failed while watching, and saw no more:\n{traceback}")

    def note_unseen(self, what: str) -> None:
        if what not in self.unseen:
            self.unseen.append(what)

    def _queue(self, event: KindSeen) -> None:
        subject = self._subjects[event.id]
        subject = subject.in_backward(event.gradient) if event.gradient else subject
        key = event.id, subject.gradient, subject.result
        if key not in self._jobs:
            name = f"{subject.op}/{len(self._jobs)}"
            self._jobs[key] = Job(name, event.id, subject, _attempts(name, subject))
            self._pending.append(self._jobs[key])
        self._jobs[key].places.append(event.place)

    def work(self) -> None:
        """One batch of what is waiting."""
        where = self._pending[0].subject.framework, self._pending[0].subject.device
        jobs = [job for job in self._pending if (job.subject.framework, job.subject.device) == where][:BATCH]
        checker = self._checker_for(*where)
        if checker is None:
            for job in jobs:
                self._leave(job, f"{where[0]} was not the chosen framework")
            return
        checker.session.start()
        tried = []
        for job in jobs:
            if job.subject.setup and not checker.session.confinement:
                self._leave(job, f"it would run your code again, and {confinement.UNAVAILABLE}")
            elif check := next(job.attempts, None):
                checker.operators[job.name] = job.subject.checkable(job.name, checker.session.target.framework)
                tried.append((job, check))
            else:
                self._leave(job, job.obstacle)
        for (job, check), judgement in zip(tried, self._judge(checker, tried), strict=True):
            try:
                if judgement is None:
                    job.attempts = itertools.chain([check], job.attempts)
                elif isinstance(judgement, Broken):
                    raise judgement
                else:
                    self._conclude(checker, job, check, judgement)
            except Broken as error:
                if checker.session.failure:
                    raise
                self._fault(job, str(error))

    def _judge(self, checker: Checker, tried: list[tuple[Job, Check]]) -> list[Judgement | Broken | None]:
        """None for those that there was no time for. A backward check is often the forward one again."""
        keys = [repr((checker.operators[job.name].description, check.program._replace(op=""))) for job, check in tried]
        trials = {
            key: Trial(check.program, job.subject.promises.rules) for key, (job, check) in zip(keys, tried, strict=True)
        }
        new = {key: trial for key, trial in trials.items() if key not in self._judged}
        try:
            self._judged.update(zip(new, checker.run(list(new.values()), seconds=BATCH_SECONDS), strict=False))
        except Broken as error:  # one check's fault must not cost the others
            if len(tried) == 1:
                return [error]
            return [judgement for each in tried for judgement in self._judge(checker, [each])]
        return [self._judged.get(key) for key in keys]

    def _conclude(self, checker: Checker, job: Job, check: Check, judgement: Judgement) -> None:
        subject, is_backward = job.subject, job.subject.gradient is not None
        wrong = [each for each in judgement.failures if each.outcome == "wrong-result"]
        if judgement.status == "inconclusive" or len(wrong) < len(judgement.failures):
            job.obstacle = "its check crashed or hung, which the program did not"
            return
        if judgement.status == "refused" or (is_backward and judgement.text):
            is_blocked = subject.setup and confinement.BLOCKED.search(judgement.text or "")
            job.obstacle = BLOCKED if is_blocked else REFUSED
            return
        own = [each for each in wrong if _is_of_backward(each) == is_backward]
        for failure in dict.fromkeys(causes.same(own, each) or each for each in own):
            try:
                if affected := self._alarms.examine(checker, subject, check, judgement, failure):
                    affected.sources.append(job.places)
            except Unconfirmed:
                self._leave(job, "its check failed, but not as a script of its own")
                return
        if is_backward and not own and subject.call.record.custom and not _has_met_slopes(judgement):
            self._leave(job, "its gradient is made up on purpose, or has no slope to be compared with")
        elif own or any(rule in OF_VALUES and name.endswith(".grad") == is_backward for rule, name in judgement.judged):
            self._checked.add(job.kind)
            self._pending.remove(job)
        elif "selects" in subject.promises.traits:
            self._leave(job, "it may choose among equal values")
        elif check.program.strided or ("by-dtype" not in subject.promises.traits and check.program.dtypes - WIDEST):
            self._leave(job, "its reference was refused, overflowed or varies")
        else:
            self._leave(job, "it is contiguous, and has no wider dtype to be compared with")

    def _fault(self, job: Job, text: str) -> None:
        if 'File "<setup>"' in text and job.subject.setup:
            error = text.partition("\nThe check was")[0].strip().splitlines()[-1]
            self._leave(job, f"its code cannot be run apart: {error}")
        else:
            self.faults.append(text)
            self._leave(job, "tensorcase itself failed")

    def _leave(self, job: Job, reason: str) -> None:
        self._pending.remove(job)
        self.unchecked[reason][job.subject.op + " (backward)" * (job.subject.gradient is not None)] += 1

    def give_up(self) -> None:
        for job in list(self._pending):
            self._leave(job, OUT_OF_TIME)


def _is_of_backward(failure: Failure) -> bool:
    """A gradient that is missing never arrives, so it is the forward call that shows it."""
    return failure.is_backward and failure.rule != "has-gradient"


def _has_met_slopes(judgement: Judgement) -> bool:
    return any(rule == "differences" for rule, _ in judgement.judged)


def _attempts(name: str, subject: Subject) -> Iterator[Check]:
    has_integers = any(dtypes.rank(each.dtype) == 1 for each in subject.call.operands.values())
    for candidate in sizes.candidates(subject.call, sizes.CHECKED):
        for modest in (False, True) if has_integers else (False,):
            if check := subject.check(name, candidate, modest=modest):
                yield check
