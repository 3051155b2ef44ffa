"""From a wrong answer to a finding, with the least script that shows it: on made-up values, if those do."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from tensorcase.commands.audit import known_match, sizes
from tensorcase.commands.audit.known_match import Match
from tensorcase.commands.audit.sample import Sample
from tensorcase.commands.audit.subject import AuditSubject
from tensorcase.errors import Broken
from tensorcase.model.cause import Cause
from tensorcase.model.finding import Finding
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.layouts import STRIDED
from tensorcase.model.program import Operand
from tensorcase.model.recorded_call import CallSite, RecordedCall
from tensorcase.recorder.publisher import scripts
from tensorcase.search import causes
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check
from tensorcase.search.investigation import investigate, is_steady


@dataclass
class Affected:
    """A finding, with the places in the program that meet it."""

    call: RecordedCall
    failure: Failure
    errors: Mapping[str, float]  # by answer, of the program's own where those were judged
    step: int = 0  # of training, at which it was first seen
    shrunk: Finding | None = None  # if a script shows it
    script: str = ""
    values: Mapping[str, bytes] | None = None  # if that script has the program's values: the files it loads, by path
    known: Match | None = None
    setup: str = ""  # the private copy of a custom function
    sources: list[list[CallSite]] = field(default_factory=list)  # each goes on growing while the program runs

    @property
    def places(self) -> list[CallSite]:
        return list(dict.fromkeys(place for each in self.sources for place in each))

    @property
    def needs_real_values(self) -> bool:
        return self.shrunk is None or self.values is not None


class Alarms:
    """The findings of one audit so far. A failure that one of them explains is not investigated again."""

    def __init__(self) -> None:
        self.affected: list[Affected] = []

    def of_a_sample(
        self, sample: Sample, judgement: Judgement, failure: Failure, tools: tuple[Checker, AuditSubject] | None
    ) -> Affected:
        """Return the finding that a sample's wrong answer belongs to. Without `tools`, it gets no script."""
        call = sample.event.call
        for each in self.affected:
            if each.needs_real_values and _is_alike(each, call, failure) and each.call.place.line == call.place.line:
                return each
        affected = Affected(call, failure, _errors(judgement, failure), sample.event.step)
        for check in _checks(sample, tools[1]) if tools else ():
            assert tools is not None
            if (shown := _shown(*tools, check, failure)) and (found := self._explained(*tools, check, shown, affected)):
                return found
        self.affected.append(affected)
        return affected

    def of_a_check(
        self, checker: Checker, subject: AuditSubject, check: Check, judgement: Judgement, failure: Failure
    ) -> Affected | None:
        """Return the finding that a failed check belongs to, or None if no script shows it."""
        affected = Affected(subject.call.record, failure, _errors(judgement, failure))
        return self._explained(checker, subject, _named(check, subject.op), failure, affected)

    def _explained(
        self, checker: Checker, subject: AuditSubject, check: Check, failure: Failure, affected: Affected
    ) -> Affected | None:
        """Return the earlier finding that a failing check is, or else the new one with its script, if it gets one."""
        features = causes.features(check, failure)
        for each in self.affected:
            is_alike = each.setup == subject.setup and _is_alike(each, affected.call, failure)
            if is_alike and each.shrunk and not each.needs_real_values and _covers(each.shrunk, features):
                return each
        checker.operators[subject.op] = subject.checkable(subject.op, checker.session.target.framework)
        finding, script = _confirmed(checker, check, failure)
        if finding is None:
            return None
        if subject.copy:
            script = scripts.publish(scripts.Template(script, subject.setup, checker.session), subject.copy).noted()
        stored = [each.stored.path for each in finding.check.operands.values() if each.stored]
        facts = checker.session.facts
        version = facts.version if facts.framework == subject.framework else facts.packages.get(subject.framework)
        if shared := finding.check.shared:
            sharing = ", ".join(f"{owner} and {name} share memory" for name, owner in shared.items())
            finding = finding._replace(circumstances=f"when {sharing}")
        affected.shrunk, affected.script, affected.setup, affected.failure = finding, script, subject.setup, failure
        affected.values = {path: Path(path).read_bytes() for path in stored if path in script} if stored else None
        affected.known = known_match.match(subject, check, finding, str(version))
        self.affected.append(affected)
        return affected


def _errors(judgement: Judgement, failure: Failure) -> dict[str, float]:
    return {name: error for name, error in judgement.errors.items() if name.endswith(".grad") == failure.is_backward}


def _is_alike(affected: Affected, call: RecordedCall, failure: Failure) -> bool:
    """Whether a failure of a call is one of the same function, in the same way."""
    first = affected.call
    is_same = first.name.strip("_") == call.name.strip("_") and (first.prefix == call.prefix or not call.custom)
    return is_same and failure.signature == affected.failure.signature


def _covers(finding: Finding, features: Cause) -> bool:
    """Whether a check with these features meets all the conditions of a finding."""
    return known_match.asked(finding.cause) <= features


def _checks(sample: Sample, subject: AuditSubject) -> Iterator[Check]:
    """Yield the checks that may show a sample's failure: made-up ones, small and then real in size; then its own."""
    real = sizes.real(subject.call)
    if sample.event.overlaps:
        yield from _sharing(sample, subject) if real is not None else ()
    tried = [*sizes.candidates(subject.call, sizes.CHECKED)][:2]
    tried += [real] if real is not None and real not in tried else []
    checks = [subject.check(subject.op, each) for each in tried]
    checks += [subject.check(subject.op, real, real=True)] if real is not None else []
    yield from filter(None, checks)


def _sharing(sample: Sample, subject: AuditSubject) -> Iterator[Check]:
    """Yield the call with made-up values in operands that share memory as the program's did. It cannot shrink."""
    program, offsets = sample.program(subject.op, subject).with_grads([]), sample.event.overlaps
    operands = dict(program.operands)
    for name, offset in offsets.items():
        array = sample.event.call.operands[name]
        strides = tuple(array.strides or ())
        operands[name] = Operand(tuple(array.shape), array.dtype, layout=STRIDED, strides=strides, offset=offset)
    owner, *others = (name for name in operands if name in offsets)
    program = program._replace(operands=operands, incoming=None, thinned=False).sharing(dict.fromkeys(others, owner))
    yield Check(lambda choices: program, program, {}, {}, in_strides=True)


def _shown(checker: Checker, subject: AuditSubject, check: Check, failure: Failure) -> Failure | None:
    """Return a check's failure that is a sample's, if it has it. Shared memory shows against separate operands."""
    checker.operators[subject.op] = subject.checkable(subject.op, checker.session.target.framework)
    failure = failure._replace(rule="contiguous") if check.program.shared else failure
    (judgement,) = checker.run([Trial(check.program, causes.rules_for(failure))], seconds=0)
    return causes.same(judgement.failures, failure)


def _named(check: Check, op: str) -> Check:
    return replace(
        check, producer=lambda choices: check.producer(choices)._replace(op=op), program=check.program._replace(op=op)
    )


def _confirmed(checker: Checker, check: Check, failure: Failure) -> tuple[Finding | None, str]:
    """Investigate a failure, and return its finding and script if there are any."""
    checker.last_script = None
    if is_steady(checker, check.program, failure):
        _, finding, script = investigate(checker, check, failure)
        if finding and script:
            return finding, script
    ending = checker.last_script
    if ending and ending.is_unloadable:
        raise Broken(f"the script that was written for {check.program.op} is {ending.words}")
    return None, ""
