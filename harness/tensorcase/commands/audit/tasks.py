"""The two things that an audit has a worker judge: a sample's own answers, and a check that stands in for a call."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tensorcase import frameworks
from tensorcase.commands.audit import sizes
from tensorcase.commands.audit.alarms import Alarms
from tensorcase.commands.audit.ledger import BACKWARD, FORWARD, MADE_UP, Kind, Ledger
from tensorcase.commands.audit.sample import COSTLY, OF_MEMORY, Sample
from tensorcase.commands.audit.subject import AuditSubject
from tensorcase.model import dtypes, excuses
from tensorcase.model.events import Accident
from tensorcase.model.judgement import Failure, Judgement, Trial, is_backward
from tensorcase.runtime import confinement
from tensorcase.search import causes
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check
from tensorcase.search.shrinker import passes

# The rules that compare values.
OF_VALUES = {
    "contiguous", "wider", "form", "numpy", "float64", "cpu", "differences", "other-operands", "draws", "mode-values",
}  # fmt: skip
OF_THE_REFERENCE = ("numpy", "float64", "finite")
MOST_VANISHED = 0.5  # of a gradient's elements
REFUSED = "its repeat was refused"
BLOCKED = "it writes a file or uses the network, which a repeat may not"
CRASHED = "its repeat crashed or hung, which the program did not"
UNEXPLAINED = "its answer differs from its reference, but that of a repeat does not"
EXCUSED = {
    excuses.RANDOM: "it is random, or its answer varies",
    excuses.MADE_UP_GRADIENT: MADE_UP,
    excuses.KINK: "it has no one slope at these values",
    excuses.TIES: "it may choose among equal values",
    excuses.ILL_CONDITIONED: "at these values, a rounding changes its answer altogether",
    excuses.OVERFLOW: "its answer does not fit its dtype",
    excuses.UNDEFINED: "its reference has no finite answer",
}


def note(kind: Kind, judgement: Judgement, stages: list[str]) -> None:
    """Count each of these stages of a kind as judged, or note why it was not."""
    has_slopes = any(rule == "differences" for rule, _ in judgement.judged)
    for stage in stages:
        rules = {rule for rule, name in judgement.judged if is_backward(name) == (stage == BACKWARD)} & OF_VALUES
        if judgement.has_no_wider and not has_slopes:
            rules.discard("wider")
        is_wrong = any(each.is_backward == (stage == BACKWARD) for each in judgement.failures)
        # A user's backward is the same code in every dtype and layout, so only the slopes can clear it.
        has_all_slopes = has_slopes and not {excuses.KINK, excuses.MADE_UP_GRADIENT} & {*judgement.excuses}
        is_cleared = has_all_slopes if kind.call.custom and stage == BACKWARD else bool(rules)
        if is_wrong or is_cleared or (judgement.failures and stage == BACKWARD):
            kind.judged.add(stage)
        else:
            kind.leave(stage, _obstacle(kind, judgement, stage))


def _obstacle(kind: Kind, judgement: Judgement, stage: str) -> str:
    if judgement.text and kind.is_users and confinement.BLOCKED.search(judgement.text):
        return BLOCKED
    if judgement.text and (judgement.status == "refused" or stage == BACKWARD):
        return REFUSED
    reasons = [reason for name, reason in EXCUSED.items() if name in judgement.excuses]
    reasons = [each for each in reasons if each != MADE_UP or stage == BACKWARD]
    return reasons[0] if reasons else "it has no reference, and no wider dtype or other layout to be compared with"


def has_ended_badly(judgement: Judgement) -> bool:
    """Whether a repeat crashed, hung or raised before any answer was found wrong."""
    return judgement.status == "inconclusive" or bool(judgement.failures and not _wrong_results(judgement))


def _wrong_results(judgement: Judgement) -> list[Failure]:
    return [each for each in judgement.failures if each.outcome == "wrong-result"]


def distinct(failures: list[Failure]) -> list[Failure]:
    """Return the worst failure of each signature."""
    return list(dict.fromkeys(causes.same(failures, each) or each for each in failures))


@dataclass(eq=False)
class Task:
    """Something that is waiting for a worker."""

    name: str  # of its operator in the checker
    kind: Kind
    subject: AuditSubject
    sample: Sample | None

    @property
    def stages(self) -> list[str]:
        raise NotImplementedError

    def trial(self, checker: Checker) -> Trial | None:
        """Give the checker its operator, and return the next trial. None if there is none left."""
        raise NotImplementedError

    def conclude(self, checker: Checker, judgement: Judgement, ledger: Ledger, alarms: Alarms) -> bool:
        """Take in that trial's judgement. Returns whether the task is done."""
        raise NotImplementedError

    def give_up(self, reason: str) -> None:
        for stage in self.stages:
            self.kind.leave(stage, reason)

    def _holds_as_specified(self, checker: Checker, trial: Trial) -> bool:
        """Whether the binding's own spelling gives the call's answer. If not, its reference is that of another call."""
        reference, checkable = self.subject.reference, checker.operators[self.name]
        if not (reference and reference.specified):
            return True
        forms = {"call": reference.specified, "as made": checkable.description.forms["call"]}
        traits = [each for each in checkable.description.traits if each != "assigns"]  # both give what they write
        checker.operators["specified"] = replace(
            checkable, description=checkable.description._replace(forms=forms, traits=traits)
        )
        program = trial.program.with_grads([])._replace(op="specified", form="as made")
        (judgement,) = checker.run([Trial(program, ["form"])], seconds=0)
        return bool(judgement.judged) and not judgement.failures

    def _without_a_false_reference(self, checker: Checker, trial: Trial, judgement: Judgement) -> Judgement:
        """Return the judgement, less what it says by a reference that turns out not to be the call's."""
        if not any(each.rule in OF_THE_REFERENCE for each in judgement.failures) or self._holds_as_specified(
            checker, trial
        ):
            return judgement
        return judgement._replace(
            failures=[each for each in judgement.failures if each.rule not in OF_THE_REFERENCE],
            judged=[each for each in judgement.judged if each[0] not in OF_THE_REFERENCE],
        )


@dataclass(eq=False)
class SampleTask(Task):
    """The judging of the answers that the program got in one call."""

    sample: Sample

    @property
    def stages(self) -> list[str]:
        return [FORWARD, BACKWARD] if self.sample.gradient else [FORWARD]

    def trial(self, checker: Checker) -> Trial:
        return self._trial(checker, self.sample.seeded(self.subject))

    def _trial(self, checker: Checker, subject: AuditSubject) -> Trial:
        checker.operators[self.name] = subject.checkable(self.name, checker.session.target.framework, whole=True)
        return self.sample.trial(self.name, subject)

    def conclude(self, checker: Checker, judgement: Judgement, ledger: Ledger, alarms: Alarms) -> bool:
        if has_ended_badly(judgement):
            self.give_up(CRASHED)
            return True
        trial, subject = self.trial(checker), self.subject
        results = trial.observed or {}
        own = [each for each in _wrong_results(judgement) if each.is_backward or each.target in results]
        judgement = self._without_a_false_reference(checker, trial, judgement._replace(failures=own))
        if judgement.failures and self.sample.event.reseeding:
            subject = replace(subject, before=frameworks.adapter_class(subject.framework).emitter_class.seeding)
            if not self._draws_alike(checker, subject, judgement):
                self.give_up("it draws other random numbers in another dtype or layout")
                return True
        if judgement.failures and not self.sample.event.overlaps:
            before = self._what_repeats(checker, distinct(list(judgement.failures))[0])
            if before is None:
                self.kind.is_unexplained = True
                self.give_up(UNEXPLAINED)
                return True
            subject = replace(subject, before="; ".join(filter(None, [before, subject.before])))
        accept(self.sample, judgement, ledger, alarms, (checker, subject))
        return True

    def _draws_alike(self, checker: Checker, subject: AuditSubject, judgement: Judgement) -> bool:
        """Whether a random call that differs from its reference has drawn what that did."""
        if all(each.is_backward for each in judgement.failures):
            return True
        check = subject.check(self.name, next(sizes.candidates(subject.call, sizes.CHECKED), {}))
        if check is None or any(each.rule == "contiguous" for each in judgement.failures):
            return False
        checker.operators[self.name] = subject.checkable(self.name, checker.session.target.framework)
        (control,) = checker.run([Trial(check.program.widened("float32").with_grads([]), ["wider"])], seconds=0)
        return bool(control.judged) and not control.failures and subject.form == "call"

    def _what_repeats(self, checker: Checker, failure: Failure) -> str | None:
        """Return the settings under which a repeat is as wrong as the program's answer, or None if it never is.

        Without a repeat that is wrong, it may be our record of the call that is.
        """
        for settings in dict.fromkeys(["", self.sample.event.settings]):
            seeded = self.sample.seeded(self.subject)
            subject = replace(seeded, before="; ".join(filter(None, [settings, seeded.before])))
            trial = self._trial(checker, subject)._replace(rules=causes.rules_for(failure)[-1:], observed=None)
            if causes.same(checker.run([trial], seconds=0)[0].failures, failure):
                return settings
        return None


def accept(
    sample: Sample, judgement: Judgement, ledger: Ledger, alarms: Alarms, tools: tuple[Checker, AuditSubject] | None
) -> None:
    """Enter a sample's judgement in the ledger, and make a finding of each of its failures."""
    kind, event = sample.kind, sample.event
    note(kind, judgement, [FORWARD, BACKWARD] if sample.gradient else [FORWARD])
    for failure in distinct(list(judgement.failures)):
        in_backward = failure.is_backward and sample.gradient is not None
        staged = tools and (tools[0], sample.staged(tools[1]) if in_backward else tools[1])
        affected = alarms.of_a_sample(sample, judgement, failure, staged)
        affected.sources.append([event.call.place])
        if not affected.needs_real_values:  # so the kind's other calls have it too
            affected.sources.append(kind.places[sample.layout if in_backward else None])
    if judgement.vanished > MOST_VANISHED and not any(each.kind == "underflow" for each in ledger.accidents):
        message = f"the gradient of {kind.op} underflows in float16: {judgement.vanished:.0%} of its elements become 0"
        ledger.accidents.append(Accident("underflow", kind.op, event.call.place, message, event.step))


@dataclass(eq=False)
class CheckTask(Task):
    """A check that stands in for a call, where its own answers cannot show all.

    With a sample, it has a corner of the real operands, and meets the rules that are too costly at the real size.
    Without one, its values are made up.
    """

    counts: bool = False  # as the judging of its kind, since the framework's values cannot be read
    _attempts: Iterator[Check] | None = field(default=None, repr=False)
    _check: Check | None = field(default=None, repr=False)

    @property
    def stages(self) -> list[str]:
        return [BACKWARD if self.subject.gradient else FORWARD] if self.counts else []

    def trial(self, checker: Checker) -> Trial | None:
        self._attempts = self._attempts or self._all_attempts()
        self._check = self._check or next(self._attempts, None)
        if self._check is None:
            return None
        checker.operators[self.name] = self.subject.checkable(self.name, checker.session.target.framework)
        rules = [each for each in self.subject.expected.rules if not self.sample or each in (*COSTLY, *OF_MEMORY)]
        program = self._check.program
        return Trial(program if self.subject.gradient or not self.sample else program.with_grads([]), rules)

    def _all_attempts(self) -> Iterator[Check]:
        """Yield the checks to try until one is accepted: at each size, and then with modest integers."""
        subject = self.subject
        has_integers = any(dtypes.rank(each.dtype) == 1 for each in subject.call.operands.values())
        for candidate in sizes.candidates(subject.call, sizes.CHECKED):
            for modest in (False, True) if has_integers else (False,):
                if check := subject.check(self.name, candidate, modest=modest, real=self.sample is not None):
                    yield check

    def conclude(self, checker: Checker, judgement: Judgement, ledger: Ledger, alarms: Alarms) -> bool:
        trial, check, subject = self.trial(checker), self._check, self.subject
        assert trial is not None
        assert check is not None
        if has_ended_badly(judgement) or judgement.status == "refused" or (subject.gradient and judgement.text):
            self.give_up(CRASHED if has_ended_badly(judgement) else REFUSED)
            self._check = None
            return False
        judgement = self._without_a_false_reference(checker, trial, judgement)
        own = [each for each in _wrong_results(judgement) if self._is_its_own(each)]
        if self.counts:
            note(self.kind, judgement._replace(failures=own), self.stages)
        for failure in distinct(own):
            staged = subject if failure.is_backward else replace(subject, gradient=None, result=0)
            largest = self._at_real_size(checker, check, failure) or judgement
            if not passes(largest, failure):
                errors = largest if causes.same(largest.failures, failure) else judgement
                if affected := alarms.of_a_check(checker, staged, check, errors, failure):
                    layout = (subject.result, subject.gradient) if failure.is_backward and subject.gradient else None
                    is_general = not (affected.needs_real_values and self.sample)
                    affected.sources.append(self.kind.places[layout] if is_general else [subject.call.record.place])
                else:
                    self.kind.is_unexplained = True
        return True

    def _is_its_own(self, failure: Failure) -> bool:
        """Whether a failure is of a stage that the program went through. A missing gradient never arrives."""
        if not failure.is_backward:
            return self.sample is not None or not self.subject.gradient
        return bool(self.subject.gradient) or failure.rule == "has-gradient"

    def _at_real_size(self, checker: Checker, check: Check, failure: Failure) -> Judgement | None:
        """Judge the call at its real size, or as near to it as is affordable. None if that size has been tried."""
        for candidate in sizes.candidates(self.subject.call, sizes.VERIFIED):
            larger = self.subject.check(self.name, candidate, real=self.sample is not None)
            if larger and larger.answers == check.answers:
                return None
            if larger:
                (judgement,) = checker.run([Trial(larger.program, causes.rules_for(failure))], seconds=0)
                if judgement.status != "refused":
                    return judgement
        return None
