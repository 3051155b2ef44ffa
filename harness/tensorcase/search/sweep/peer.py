"""The other framework of `sweep --against`. It answers the same programs, and tells whether a finding is its too."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from tensorcase.engine.packing import unpack
from tensorcase.frameworks import Emitter
from tensorcase.known_bugs.differences import Comparison, Difference, DtypeSupport, Kind, Side
from tensorcase.model import dtypes, layouts
from tensorcase.model.finding import Finding
from tensorcase.model.judgement import Judgement, Trial, is_backward
from tensorcase.model.program import Program, Value
from tensorcase.model.value_kinds import KINDS, KINKED, SOME_NONFINITE
from tensorcase.operators import counterparts
from tensorcase.operators.choices import USUAL
from tensorcase.operators.specification import Operator, short_name
from tensorcase.runtime.environments.versions import public
from tensorcase.runtime.session import Session
from tensorcase.search import causes, expected
from tensorcase.search.bound import BoundOperator
from tensorcase.search.checker import Checker
from tensorcase.search.checks import SEEDS, Check
from tensorcase.search.grid import LOWEST_RANKS

MOST_ELEMENTS = 10_000  # in the operands of a call that both run
VERDICT_SECONDS = 120  # for all the findings' calls. Only a peer that compiles its kernels needs more than a few
MOST_SHOWN = 80  # elements in the operands of a call that shows a difference
ABSENT = re.compile(r"AttributeError|TypeError: .*unexpected keyword")  # the release has no such function or option
UNDEFINED_AT = {*KINKED, "halves", *SOME_NONFINITE}  # the kinds of values that bring ties, kinks and NaN
MOST_ATTEMPTS = 3  # at finding a small call that shows a difference


class Peer:
    """Another framework's worker, with its counterpart of each operator."""

    def __init__(self, ours: Checker, session: Session, operators: Mapping[str, BoundOperator]) -> None:
        self._ours, self._operators = ours, operators
        framework = session.facts.framework
        found = {name: counterparts.of(each.operator, framework) for name, each in operators.items()}
        self._counterparts = {name: BoundOperator(each, framework) for name, each in found.items() if each}
        by_own_name = {each.name: each for each in self._counterparts.values()}
        self._theirs = Checker(session, None, ours.limit, dict(by_own_name), ours.share)
        self._attempts: dict[tuple[str, str, str, bool], int] = {}
        self.compared = Counter[str]()  # the calls that both answered, by operator
        self._differences: list[Difference] = []
        self._dtypes: dict[str, dict[str, str | None]] = {}

    def translated(self, program: Program) -> Program | None:
        """Return a program as the counterpart's, or None if that has no such call."""
        other = self._counterparts.get(program.op)
        if other is None or program.form not in other.forms or not _can_make(other.emitter, program):
            return None
        return counterparts.translated(program, self._operators[program.op].operator, other.operator)

    def answered(self, trials: Sequence[Trial], seconds: float) -> list[Trial]:
        """Return the trials that there was time for. Each plain call has the peer's answers to it."""
        asked = {
            number: self.translated(each.program.packed()) for number, each in enumerate(trials) if _is_plain(each)
        }
        shared = {number: Trial(program, []) for number, program in asked.items() if program}
        judgements = dict(zip(shared, self._theirs.run([*shared.values()], seconds=seconds, show=True), strict=False))
        answers = {number: (judgements[number].values if number in judgements else None) or {} for number in asked}
        end = min(shared.keys() - judgements.keys(), default=len(trials))
        return [each._replace(peer=answers.get(number)) for number, each in enumerate(trials[:end])]

    def examine(self, check: Check, trial: Trial, judgement: Judgement) -> None:
        """Note what a check shows of its dtype, and any way in which the two differ that is no bug of either."""
        program = check.program
        if trial.peer is None or judgement.status == "inconclusive":
            return
        self.compared[short_name(program.op)] += bool(trial.peer) and judgement.status != "refused"
        if all(each.kind == "dtype" for each in causes.aspects(check)) and len(program.dtypes) == 1:
            result = next(iter(judgement.dtypes), None)
            if result or judgement.status == "refused":
                self._dtypes.setdefault(program.op, {})[min(program.dtypes)] = result
        for target, kind, about in self._unblamed(program, judgement):
            key = program.op, kind, about, is_backward(target)
            if self._attempts.get(key, 0) < MOST_ATTEMPTS:
                shown = self._smallest(check, kind, about, is_backward(target))
                self._attempts[key] = MOST_ATTEMPTS if shown else self._attempts.get(key, 0) + 1
                self._differences += [shown] if shown else []

    def _unblamed(self, program: Program, judgement: Judgement) -> Iterator[tuple[str, Kind, str]]:
        """Yield each answer that differs though it is not wrong here, with the kind of difference and what it is about.

        One that a reference accepts differs by a convention, or else the peer is wrong, which its own sweep finds.
        """
        if judgement.failures or not judgement.differing:
            return
        if convention := self._convention(program):
            yield next(iter(judgement.differing)), "convention", convention
        elif not counterparts.differing_conventions(*self._pair(program.op)) or self._has_a_reference(program):
            about = " and ".join(sorted(KINDS[each].words for each in program.kinds)) or "ordinary values"
            kind: Kind = "undecided" if UNDEFINED_AT.isdisjoint(program.kinds) else "undefined"
            yield from ((name, kind, about) for name, is_judged in judgement.differing.items() if not is_judged)

    def _pair(self, op: str) -> tuple[Operator, Operator]:
        return self._operators[op].operator, self._counterparts[op].operator

    def _has_a_reference(self, program: Program) -> bool:
        return self._by_reference(program, {}) is not None

    def _by_reference(self, program: Program, settings: Mapping[str, Value]) -> list[np.ndarray] | None:
        """Return the reference's results with these settings in place of ours, or None if it has none."""
        operator = self._operators[program.op].operator
        with suppress(Exception):  # as in a worker, whatever a reference raises means that it has no answer
            if operator.reference:
                return list(expected.answers(operator.reference, {**operator.defaults, **settings}, program).values())
        return None

    def _convention(self, program: Program) -> str | None:
        """Return a setting that changes the reference's answer to a program, if it takes the peer's value."""
        settings = counterparts.differing_conventions(*self._pair(program.op))
        ours = self._by_reference(program, {}) if settings else None
        for name, value in settings.items() if ours is not None else ():
            if not _are_alike(ours or [], self._by_reference(program, {name: value}) or []):
                return name
        return None

    def _smallest(self, check: Check, kind: Kind, about: str, backward: bool) -> Difference | None:
        """Return a difference as the smallest call shows it. None if none that is small does, with both sides right."""
        programs = [each for each in _smaller_programs(check, backward) if self.translated(each)]
        trials = self.answered([Trial(each) for each in programs], self._ours.limit)
        for trial, ours in zip(trials, self._ours.run(trials, seconds=self._ours.limit, show=True), strict=False):
            for target, *alike in self._unblamed(trial.program, ours):
                if [*alike, is_backward(target)] != [kind, about, backward] or not ours.source:
                    continue
                if kind != "convention" and not self._is_due_to_its_values(trial.program):
                    return None
                return self._difference(trial.program, ours, kind, about, target)
        return None

    def _is_due_to_its_values(self, program: Program) -> bool:
        """Whether the two agree once any unusual values are ordinary. If not, the values only hide who is wrong."""
        operands = {name: each._replace(values="distinct") for name, each in program.operands.items()}
        trials = self.answered([Trial(program._replace(operands=operands))], 0) if program.kinds else []
        return not any(each.failures or each.differing for each in self._ours.run(trials, seconds=0))

    def _difference(self, program: Program, ours: Judgement, kind: Kind, about: str, target: str) -> Difference | None:
        """Return the record of a difference, unless the peer breaks a rule in this call."""
        translated = self.translated(program)
        assert translated is not None
        (theirs,) = self._theirs.run([Trial(translated)], seconds=0, show=True)
        if theirs.status not in ("passed", "excused"):
            return None
        sides = [_side(self._ours, ours, target), _side(self._theirs, theirs, target)]
        sides.sort(key=lambda each: each.framework)
        return Difference(self._operators[program.op].operator.common_name, kind, about, target, sides)

    def verdicts(self, findings: Sequence[Finding]) -> list[dict[str, str]]:
        """Return what the peer does with each finding's call, by its name and release; or nothing, if unknown."""
        comparable = [each for each in findings if each.check.mode == "eager" and not self._convention(each.check)]
        programs = {each.id: self.translated(each.check) for each in comparable}
        # The rule "peer" runs only if it is named.
        rules = {each.id: ["peer"] for each in findings if each.failure.rule == "peer"}
        trials = {key: Trial(program, rules.get(key)) for key, program in programs.items() if program}
        judgements = dict(zip(trials, self._theirs.run([*trials.values()], seconds=VERDICT_SECONDS), strict=False))
        verdicts = dict.fromkeys(programs.keys() - trials.keys(), "lacks")
        verdicts |= {each.id: _verdict(each, judgements[each.id]) for each in findings if each.id in judgements}
        name = " ".join(_release(self._theirs))
        return [{name: verdicts[each.id]} if verdicts.get(each.id) else {} for each in findings]

    def comparison(self) -> Comparison:
        """Return what has been noted so far."""
        support = [
            DtypeSupport(self._operators[op].operator.common_name, *_release(self._ours)).with_results(results)
            for op, results in self._dtypes.items()
            if op in self._counterparts
        ]
        return Comparison(differences=self._differences, dtypes=support)


def _can_make(emitter: Emitter, program: Program) -> bool:
    """Whether a framework has every dtype, shape and layout of a program's tensors."""
    tensors = [each for each in program.operands.values() if not (each.dtype in dtypes.SCALARS or each.raw)]
    if any(each.dtype not in emitter.dtypes or not (each.shape or emitter.has_0d) for each in tensors):
        return False
    families = layouts.families(program.gradient).union(
        layouts.families(program.out), *(each.families for each in tensors)
    )
    return not program.strided or (emitter.has_views and families <= emitter.layout_families | {layouts.CONTIGUOUS})


def _verdict(finding: Finding, judgement: Judgement) -> str:
    """Return what a judgement of a finding's call in another framework comes to. It is empty if it shows nothing."""
    is_backward = finding.failure.is_backward
    if any(is_backward or not each.is_backward for each in judgement.failures):
        return "wrong"
    if judgement.status == "refused":
        return "lacks" if ABSENT.match(str(judgement.text)) else "refuses"
    if judgement.status == "inconclusive" or judgement.excuses or finding.check.misused:
        return ""
    has_run = judgement.judged if finding.failure.rule == "peer" else judgement.backward or not is_backward
    return "right" if has_run else ""


def _is_plain(trial: Trial) -> bool:
    """Whether a trial is judged by every rule, and is a plain call of a size whose answers can travel."""
    program = trial.program
    is_eager_call = (program.mode, program.form) == ("eager", "call") and not program.misused
    return trial.rules is None and is_eager_call and program.elements <= MOST_ELEMENTS


def _are_alike(ours: Sequence[np.ndarray], theirs: Sequence[np.ndarray]) -> bool:
    if [each.shape for each in ours] != [each.shape for each in theirs]:
        return False
    return all(np.allclose(one, other, rtol=1e-3, equal_nan=True) for one, other in zip(ours, theirs, strict=True))


def _smaller_programs(check: Check, backward: bool) -> list[Program]:
    """Return contiguous variants of a check with few elements. Those with the usual options come first."""
    plain = check.simplest("layout", "storage", *(() if backward else ("grad",)))
    sizes = [name for name in check.simplest("size") if check.answer(name)]
    shapes = [{**ranks, **dict.fromkeys(sizes, size)} for ranks in (LOWEST_RANKS, {}) for size in (1, 2, 4)]
    shapes += [{**LOWEST_RANKS, **dict.fromkeys(sizes, 1), name: 4} for name in sizes]
    usual = {name: USUAL for name, each in check.questions.items() if each.kind in ("parameter", "dtype", "mix")}
    programs: dict[str, Program] = {}
    for options in usual, {}:
        changes = ({**plain, **options, **shape, "seed": seed} for shape in [*shapes, {}] for seed in SEEDS[:2])
        revised = sorted((each.program for each in map(check.revised, changes) if each), key=lambda each: each.elements)
        programs |= {repr(each): each for each in revised if each.elements <= MOST_SHOWN}
    return list(programs.values())


def _release(checker: Checker) -> tuple[str, str]:
    facts = checker.session.facts
    return facts.framework, str(public(str(facts.version)))


def _side(checker: Checker, judgement: Judgement, target: str) -> Side:
    answers = unpack(judgement.values or {})
    shown = [target] if is_backward(target) else [name for name in answers if not is_backward(name)]
    texts = [np.array2string(answers[name], separator=", ", precision=4, threshold=40) for name in shown]
    return Side(*_release(checker), judgement.source, " ".join(", ".join(texts).split()))
