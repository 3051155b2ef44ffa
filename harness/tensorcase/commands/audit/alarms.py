"""From a check that failed to a finding: it must fail at the real size too, and then as a script of its own."""

from dataclasses import dataclass, field

from tensorcase.commands.audit import known_match, sizes
from tensorcase.commands.audit.known_match import Match
from tensorcase.commands.audit.subject import AuditSubject
from tensorcase.errors import Broken
from tensorcase.model.cause import Cause
from tensorcase.model.finding import Finding
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.recorded_call import CallSite
from tensorcase.recorder.publisher import scripts
from tensorcase.search import causes
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check
from tensorcase.search.investigation import investigate, is_steady
from tensorcase.search.shrinker import passes


@dataclass
class Affected:
    """A finding, with the places in the program that meet it."""

    subject: AuditSubject
    finding: Finding
    script: str
    errors: dict[str, float]  # by answer, at the largest size that was tried
    known: Match | None
    sources: list[list[CallSite]] = field(default_factory=list)  # each goes on growing while the program runs

    @property
    def places(self) -> list[CallSite]:
        return list(dict.fromkeys(place for each in self.sources for place in each))


class Unconfirmed(Exception):
    """A check has failed, but no script of its own shows that."""


class Alarms:
    """The findings of one audit so far. A failure that one of them explains is not investigated again."""

    def __init__(self) -> None:
        self.affected: list[Affected] = []

    def examine(
        self, checker: Checker, subject: AuditSubject, check: Check, judgement: Judgement, failure: Failure
    ) -> Affected | None:
        """Return the finding that a failed check belongs to, or None if the call is right at its real size.

        Raises Unconfirmed if no script shows the failure.
        """
        largest = self._at_real_size(checker, subject, check, failure) or judgement
        if passes(largest, failure) and not subject.call.record.custom:
            return None
        signature, features = failure.signature, causes.features(check, failure)
        for each in self.affected:
            is_alike = (each.subject.setup, each.subject.op) == (subject.setup, subject.op)
            if is_alike and signature == each.finding.failure.signature and _covers(each.finding, features):
                return each
        checker.operators[subject.op] = subject.checkable(subject.op, checker.session.target.framework)
        named = Check(
            lambda choices: check.producer(choices)._replace(op=subject.op),
            check.program._replace(op=subject.op),
            check.questions,
            check.answers,
        )
        finding, script = self._confirmed(checker, named, failure)
        if subject.copy:
            script = scripts.publish(scripts.Template(script, subject.setup, checker.session), subject.copy).noted()
        facts = checker.session.facts
        version = facts.version if facts.framework == subject.framework else facts.packages.get(subject.framework)
        known = known_match.match(subject, check, finding, str(version))
        errors = largest.errors if causes.same(largest.failures, failure) else judgement.errors
        own = {name: error for name, error in errors.items() if name.endswith(".grad") == failure.is_backward}
        self.affected.append(Affected(subject, finding, script, own, known))
        return self.affected[-1]

    def _at_real_size(
        self, checker: Checker, subject: AuditSubject, check: Check, failure: Failure
    ) -> Judgement | None:
        """Judge a call at its real size, or as near to it as is affordable. None if that size has been tried."""
        for candidate in sizes.candidates(subject.call, sizes.VERIFIED):
            larger = subject.check(check.program.op, candidate)
            if larger and larger.answers == check.answers:
                return None
            if larger:
                (judgement,) = checker.run([Trial(larger.program, causes.rules_for(failure))], seconds=0)
                if judgement.status != "refused":
                    return judgement
        return None

    def _confirmed(self, checker: Checker, check: Check, failure: Failure) -> tuple[Finding, str]:
        """Investigate a failure, and return its finding and script. Raises Unconfirmed."""
        checker.last_script = None
        if is_steady(checker, check.program, failure):
            _, finding, script = investigate(checker, check, failure)
            if finding and script:
                return finding, script
        if (ending := checker.last_script) and ending.is_unloadable:
            raise Broken(f"the script that was written for {check.program.op} is {ending.words}")
        raise Unconfirmed


def _covers(finding: Finding, features: Cause) -> bool:
    """Whether a check with these features meets all the conditions of a finding."""
    return known_match.asked(finding.cause) <= features
