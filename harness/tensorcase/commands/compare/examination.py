"""A differing call, repeated on both sides apart from the programs: its least script, and which side is right."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from tensorcase.commands.audit import sizes
from tensorcase.commands.audit.expectations import Uncheckable
from tensorcase.commands.audit.subject import AuditSubject
from tensorcase.engine.rules import RULES
from tensorcase.model import partings
from tensorcase.model.judgement import Failure, Trial, is_backward
from tensorcase.model.partings import Parted, Spot
from tensorcase.model.program import Program
from tensorcase.model.recorded_call import RecordedCall
from tensorcase.runtime.session import Session
from tensorcase.search.checker import Checker
from tensorcase.search.checks import Check
from tensorcase.search.investigation import investigate, is_steady

AGAINST = "release"  # the rule that holds an answer to the other side's
INDEPENDENT = ("numpy", "differences")  # the rules that can show an answer to be right
SECONDS = 20.0  # for the shrinking of one call
KEPT_BITS = 2  # of each of the program's values that a script needs


@dataclass(frozen=True)
class Ruling:
    """What the rules say of one side's answer."""

    is_right: bool | None = None  # None if no reference can tell
    words: str = ""  # what it was held to


@dataclass
class Examined:
    """What came of repeating a call."""

    spot: Spot  # the second side's call that differs, of those that may have
    repeats: bool | None = None  # the difference shows outside the programs. None if that could not be tried
    script: str = ""
    failing: int = 1  # the side on which the script fails
    rulings: Sequence[Ruling] = (Ruling(), Ruling())


@dataclass
class Beside(Checker):
    """A checker that holds each answer to the other side's, whose operands may have other names."""

    partner: Checker | None = None
    names: Mapping[str, str] = field(default_factory=dict)

    def translated(self, program: Program) -> Program:
        return program._replace(operands={self.names[name]: each for name, each in program.operands.items()})

    def _with_other_answers(self, trials: Sequence[Trial], seconds: float) -> Sequence[Trial]:
        assert self.partner is not None
        own = {f"{theirs}.grad": f"{ours}.grad" for ours, theirs in self.names.items()}
        shown = self.partner.run(
            [Trial(self.translated(each.program), []) for each in trials], seconds=seconds, show=True
        )
        answers = [{own.get(name, name): values for name, values in (each.values or {}).items()} for each in shown]
        return [trial._replace(elsewhere=each) for trial, each in zip(trials, answers, strict=False)]


class Examiner:
    """The repeating of calls, in a worker of each side."""

    def __init__(self, sessions: Sequence[Session], timeout: float) -> None:
        self._sessions, self._timeout = sessions, timeout

    def examine(self, parted: Parted) -> Examined:
        """Examine the call of a difference. Of several that add to one gradient, it is the first to differ again."""
        outcomes = []
        for spot in parted.second, *parted.others:
            first = parted.first.call if spot is parted.second else None
            first = first or (spot.call if parted.same_options else None)
            outcomes.append(self._examine(parted, spot, first) if first and spot.call else Examined(spot))
            if outcomes[-1].repeats:
                return outcomes[-1]
        has_passed = all(each.repeats is False for each in outcomes)
        return replace(outcomes[0], repeats=False if has_passed else None)

    def _examine(self, parted: Parted, spot: Spot, first: RecordedCall) -> Examined:
        assert spot.call is not None
        try:
            subjects = [_subject(first, spot.call), _subject(spot.call, spot.call)]
        except Uncheckable:
            return Examined(spot)
        shapes = [[tuple(each.shape) for each in subject.call.operands.values()] for subject in subjects]
        if shapes[0] != shapes[1]:
            return Examined(spot)
        op, examined = subjects[1].op, Examined(spot)
        checkers = [self._checker(subjects, number, op) for number in range(2)]
        for check, is_private in _checks(subjects[1], op, parted.element):
            pair = _translated(check, checkers[1]), check
            # A NaN in the answer that is held to is excused, so each side is held to the other.
            failures = [_failure(checker, each, parted.stage) for checker, each in zip(checkers, pair, strict=True)]
            if not any(failures):
                examined.repeats = examined.repeats or (False if is_private else None)
                continue
            examined.repeats = True
            examined.rulings = list(map(_ruling, checkers, pair, subjects))
            if all(each.is_right for each in examined.rulings) and not parted.same_options:  # a script would accuse one
                break
            is_first_wrong = examined.rulings[0].is_right is False and examined.rulings[1].is_right is not False
            is_first_worse = is_first_wrong or (not failures[1] and examined.rulings[1].is_right is not False)
            side = examined.failing = 0 if is_first_worse and failures[0] else 1
            examined.script = _script(checkers[side], pair[side], failures[side], is_private=is_private)
            if examined.script:
                break
        return examined

    def _checker(self, subjects: Sequence[AuditSubject], number: int, op: str) -> Beside:
        def plain(side: int) -> Checker:
            session = self._sessions[side]
            session.start()
            checkable = subjects[side].checkable(op, session.target.framework)
            policy = checkable.description.policy._replace(compares_anything=True)
            checkable.description = checkable.description._replace(policy=policy)
            return Checker(session, None, self._timeout, {op: checkable})

        own = plain(number)
        names = dict(zip(subjects[number].call.operands, subjects[1 - number].call.operands, strict=True))
        return Beside(own.session, None, own.limit, own.operators, partner=plain(1 - number), names=names)


def _subject(record: RecordedCall, second: RecordedCall) -> AuditSubject:
    """Return a side's call as the engine takes it, with the results and the gradient that the second side's had."""
    results = record.results or second.results[:1]
    subject = AuditSubject.of(record._replace(gradient=None, results=results, records_graph=second.records_graph))
    return subject.in_backward(second.gradient) if second.gradient else subject


def _checks(subject: AuditSubject, op: str, element: Sequence[int]) -> Iterator[tuple[Check, bool]]:
    """Yield the checks that may show a difference, each with whether it has the program's very values.

    Made-up values come first. Then come the program's, rounded so far that little but their signs and sizes is left.
    """
    real = sizes.real(subject.call)
    tried = [*sizes.candidates(subject.call, sizes.CHECKED)][:1]
    tried += [real] if real is not None and real not in tried else []
    yield from ((check, False) for each in tried if (check := subject.check(op, each)))
    if real is None or not all(each.path for each in subject.call.operands.values()):
        return
    for each in [*([_coarse(subject, element)] if any(element) else []), _coarse(subject, ()), subject]:
        if check := each.check(op, real, real=True):
            yield check, each is subject


def _coarse(subject: AuditSubject, element: Sequence[int]) -> AuditSubject:
    """Return the call on rounded values, rolled so that those of one element of its result come first."""
    call, shape = subject.call, tuple(subject.call.record.results[0].shape) if subject.call.record.results else ()
    for name, operand in subject.call.operands.items():
        assert operand.path is not None
        values = np.load(operand.path)
        axes = [axis for axis in range(-min(values.ndim, len(element)), 0) if values.shape[axis] == shape[axis]]
        values = np.roll(values, [-element[axis] for axis in axes], axes) if axes else values
        path = Path(operand.path).with_suffix(f".coarse{len(element)}.npy")
        np.save(path, _rounded(values))
        call = call.changed(name, operand._replace(path=str(path)))
    return replace(subject, call=call)


def _rounded(values: Any) -> Any:
    """Return each value with its first bits only, so that it stays on its side of 0, and a valid index."""
    if values.dtype.kind == "c":
        return (_rounded(values.real) + 1j * _rounded(values.imag)).astype(values.dtype)
    with np.errstate(all="ignore"):
        fractions, exponents = np.frexp(values.astype("float64"))
        return np.ldexp(np.trunc(fractions * 2**KEPT_BITS) / 2**KEPT_BITS, exponents).astype(values.dtype)


def _translated(check: Check, checker: Beside) -> Check:
    """Return a check of one side's call as one of the other's."""
    return replace(
        check,
        producer=lambda choices: checker.translated(check.producer(choices)),
        program=checker.translated(check.program),
    )


def _failure(checker: Beside, check: Check, stage: str) -> Failure | None:
    (judgement,) = checker.run([Trial(check.program, [AGAINST])], seconds=0)
    found = [each for each in judgement.failures if each.rule == AGAINST]
    return next((each for each in found if each.is_backward == (stage == partings.BACKWARD)), None)


def _ruling(checker: Beside, check: Check, subject: AuditSubject) -> Ruling:
    """Hold one side's answer to the rules that need no other side."""
    in_backward = subject.gradient is not None
    (judgement,) = checker.run([Trial(check.program, subject.expected.rules)], seconds=0)
    for failure in judgement.failures:
        if failure.is_backward == in_backward and failure.outcome == "wrong-result":
            return Ruling(False, f"{failure.target} {failure.text} {RULES[failure.rule].wording}".strip())
    judged = [rule for rule, target in judgement.judged if rule in INDEPENDENT and is_backward(target) == in_backward]
    return Ruling(True, RULES[judged[0]].wording) if judged and not judgement.failures else Ruling()


def _script(checker: Beside, check: Check, failure: Failure | None, *, is_private: bool) -> str:
    """Return the least script that shows a difference, if it needs none of the program's own values."""
    checker.deadline = time.monotonic() + SECONDS
    if failure is None or not is_steady(checker, check.program, failure):
        return ""
    _, finding, script = investigate(checker, check, failure)
    has_stored = bool(finding and any(each.stored for each in finding.check.operands.values()))
    return "" if "np.load(" in script or (is_private and has_stored) else script
