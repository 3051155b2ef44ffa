"""The auditor, which turns the recorder's events into checks."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tensorcase.commands.audit import sizes
from tensorcase.commands.audit.alarms import Affected, Alarms, Unconfirmed
from tensorcase.commands.audit.expectations import Uncheckable
from tensorcase.commands.audit.subject import AuditSubject, name_of
from tensorcase.errors import Broken
from tensorcase.model import dtypes
from tensorcase.model.events import Accident, Event, KindSeen, NewKind, RecorderFault, Unseen
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.recorded_call import CallSite
from tensorcase.runtime import confinement
from tensorcase.runtime.session import JobFailed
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
class AuditTask:
    """One stage of one kind of call that is to be checked, with the checks that are left to try."""

    name: str  # of its operator in the checker
    kind: str  # the id that the recorder gave it
    subject: AuditSubject
    attempts: Iterator[Check]
    places: list[CallSite] = field(default_factory=list)
    obstacle: str = "it is too large, or its indices cannot be made up"  # if no attempt is left


class Auditor:
    """The queue of calls to check, and the account of what was and was not checked."""

    def __init__(self, checker_for: Callable[[str, str], Checker | None]) -> None:
        """Start with nothing seen. `checker_for` gives the checker for a framework and a device, if there is one."""
        self._checker_for = checker_for
        self._subjects: dict[str, AuditSubject] = {}
        self._tasks: dict[tuple[Any, ...], AuditTask] = {}
        self._pending: list[AuditTask] = []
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
        """The number of kinds of call that were checked, in one stage or both."""
        return len(self._checked)

    @property
    def waiting(self) -> int:
        return len(self._pending)

    def note(self, event: Event) -> None:
        """Take in one event of the recorder's."""
        match event:
            case NewKind(kind, call) if kind not in self._subjects:
                try:
                    self._subjects[kind] = AuditSubject.of(call)
                except Uncheckable as reason:
                    self.unchecked[str(reason)][name_of(call)] += 1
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
        if key not in self._tasks:
            name = f"{subject.op}/{len(self._tasks)}"
            self._tasks[key] = AuditTask(name, event.id, subject, _attempts(name, subject))
            self._pending.append(self._tasks[key])
        self._tasks[key].places.append(event.place)

    def work(self) -> None:
        """Check one batch of the calls that are waiting."""
        framework, device = self._pending[0].subject.framework, self._pending[0].subject.device
        alike = [task for task in self._pending if (task.subject.framework, task.subject.device) == (framework, device)]
        tasks = alike[:BATCH]
        checker = self._checker_for(framework, device)
        if checker is None:
            for task in tasks:
                self._leave(task, f"{framework} was not the chosen framework")
            return
        checker.session.start()
        tried = []
        for task in tasks:
            if task.subject.setup and not checker.session.confinement:
                self._leave(task, f"it would run your code again, and {confinement.UNAVAILABLE}")
            elif check := next(task.attempts, None):
                checker.operators[task.name] = task.subject.checkable(task.name, checker.session.target.framework)
                tried.append((task, check))
            else:
                self._leave(task, task.obstacle)
        for (task, check), judgement in zip(tried, self._judge(checker, tried), strict=True):
            try:
                if judgement is None:
                    task.attempts = itertools.chain([check], task.attempts)
                elif isinstance(judgement, Broken):
                    raise judgement
                else:
                    self._conclude(checker, task, check, judgement)
            except Broken as error:
                if checker.session.failure:
                    raise
                self._fault(task, error)

    def _judge(self, checker: Checker, tried: list[tuple[AuditTask, Check]]) -> list[Judgement | Broken | None]:
        """Return a judgement of each check, or None for one that there was no time for.

        Judgements are remembered, since a backward check is often the forward one again.
        """
        keys = [
            repr((checker.operators[task.name].description, check.program._replace(op=""))) for task, check in tried
        ]
        trials = {
            key: Trial(check.program, task.subject.expected.rules)
            for key, (task, check) in zip(keys, tried, strict=True)
        }
        new = {key: trial for key, trial in trials.items() if key not in self._judged}
        try:
            self._judged.update(zip(new, checker.run(list(new.values()), seconds=BATCH_SECONDS), strict=False))
        except Broken as error:  # one check's fault must not cost the others
            if len(tried) == 1:
                return [error]
            return [judgement for each in tried for judgement in self._judge(checker, [each])]
        return [self._judged.get(key) for key in keys]

    def _conclude(self, checker: Checker, task: AuditTask, check: Check, judgement: Judgement) -> None:
        """Count a task as checked or unchecked by its judgement, or leave it waiting for its next attempt."""
        subject, is_backward = task.subject, task.subject.gradient is not None
        wrong = [each for each in judgement.failures if each.outcome == "wrong-result"]
        if judgement.status == "inconclusive" or len(wrong) < len(judgement.failures):
            task.obstacle = "its check crashed or hung, which the program did not"
            return
        if judgement.status == "refused" or (is_backward and judgement.text):
            is_blocked = subject.setup and confinement.BLOCKED.search(judgement.text or "")
            task.obstacle = BLOCKED if is_blocked else REFUSED
            return
        own = [each for each in wrong if _is_of_backward(each) == is_backward]
        for failure in dict.fromkeys(causes.same(own, each) or each for each in own):
            try:
                if affected := self._alarms.examine(checker, subject, check, judgement, failure):
                    affected.sources.append(task.places)
            except Unconfirmed:
                self._leave(task, "its check failed, but not as a script of its own")
                return
        if is_backward and not own and subject.call.record.custom and not _has_met_slopes(judgement):
            self._leave(task, "its gradient is made up on purpose, or has no slope to be compared with")
        elif own or any(rule in OF_VALUES and name.endswith(".grad") == is_backward for rule, name in judgement.judged):
            self._checked.add(task.kind)
            self._pending.remove(task)
        elif "selects" in subject.expected.traits:
            self._leave(task, "it may choose among equal values")
        elif check.program.strided or ("by-dtype" not in subject.expected.traits and check.program.dtypes - WIDEST):
            self._leave(task, "its reference was refused, overflowed or varies")
        else:
            self._leave(task, "it is contiguous, and has no wider dtype to be compared with")

    def _fault(self, task: AuditTask, error: Broken) -> None:
        """Give up a task whose check raised. That is a fault of ours, unless it came from the user's copied code."""
        text = error.error if isinstance(error, JobFailed) else str(error)
        if 'File "<setup>"' in text and task.subject.setup:
            self._leave(task, f"its code cannot be run apart: {text.strip().splitlines()[-1]}")
        else:
            self.faults.append(str(error))
            self._leave(task, "tensorcase itself failed")

    def _leave(self, task: AuditTask, reason: str) -> None:
        """Count a task as unchecked, for this reason."""
        self._pending.remove(task)
        op = task.subject.op if task.subject.gradient is None else f"{task.subject.op} (backward)"
        self.unchecked[reason][op] += 1

    def give_up(self) -> None:
        """Count all that is still waiting as unchecked."""
        for task in list(self._pending):
            self._leave(task, OUT_OF_TIME)


def _is_of_backward(failure: Failure) -> bool:
    """Whether a failure belongs to a call's backward stage. A missing gradient never arrives, so it does not."""
    return failure.is_backward and failure.rule != "has-gradient"


def _has_met_slopes(judgement: Judgement) -> bool:
    """Whether a gradient was compared with finite differences."""
    return any(rule == "differences" for rule, _ in judgement.judged)


def _attempts(name: str, subject: AuditSubject) -> Iterator[Check]:
    """Yield the checks to try for a call, until one is accepted: at each size, and then with modest integers."""
    has_integers = any(dtypes.rank(each.dtype) == 1 for each in subject.call.operands.values())
    for candidate in sizes.candidates(subject.call, sizes.CHECKED):
        for modest in (False, True) if has_integers else (False,):
            if check := subject.check(name, candidate, modest=modest):
                yield check
