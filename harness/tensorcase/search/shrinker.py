"""Shrink a failing check, and find what it needs in order to fail.

Hypothesis shrinks only what it drew itself, and one call at a time. This works on the grid's checks too, and sends
its candidates in batches, so that a crash or a hang is one more answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tensorcase.engine.rules import RULES
from tensorcase.model import dtypes, layouts, modes
from tensorcase.model.cause import MIXED, SCALAR, SHAPE, Cause
from tensorcase.model.judgement import Failure, Judgement, Trial
from tensorcase.model.program import Program
from tensorcase.operators.choices import Answers, Question
from tensorcase.search import causes
from tensorcase.search.checker import Checker
from tensorcase.search.checks import SEEDS, Check

MOST_HANGING_ELEMENTS = 2000  # a larger call may only be slow
HANG_SHARE = 0.1  # of the time limit: a guess while shrinking is cheap, since the script gets the whole of it


@dataclass(frozen=True)
class Shrunk:
    """A minimal failing check, with its cause."""

    check: Check
    failure: Failure
    cause: Cause
    phrases: list[str]
    neighbour: Check | None  # one that passes, and differs little
    starts_with_form: bool = False  # the first phrase names the form of the call


class Shrinker:
    """It moves from a failing check to ever simpler ones that fail in the same way."""

    def __init__(
        self,
        checker: Checker,
        check: Check,
        failure: Failure,
        *,
        replays: int = 0,
        keeps: Callable[[Check], bool] = bool,
        resume: bool = False,
    ) -> None:
        """With `replays`, a candidate fails only if it does so that many times more. It must also satisfy `keeps`.

        With `resume`, all go to the child that has just replayed the check, which saves a fork for each step.
        """
        self._checker, self._check, self._failure = checker, check, failure
        self._met = check.program
        self._replays, self._keeps, self._resume = replays, keeps, resume
        self._rules = causes.rules_for(failure)
        self._tried: list[Program] = []
        self.has_passed = False  # the check that it was given was tried again, and did not fail in that way

    def minimum(self) -> tuple[Check, Failure] | None:
        """The simplest failing check, or None if the given one does not fail alone."""
        if not self._adopt([*self._revisions(self._leaps()), self._check]):
            self.has_passed = self._check.program in self._tried
            return None
        while self._checker.seconds_left > 0 and self._adopt(self._revisions(self._steps())):
            pass
        return self._check, self._failure

    def shrink(self) -> Shrunk | None:
        """The minimum, with its cause."""
        if not self.minimum():
            return None
        is_only_slow = self._failure.outcome == "timeout" and self._check.program.elements > MOST_HANGING_ELEMENTS
        return None if is_only_slow else self.explain()

    def _leaps(self) -> list[Answers]:
        """Guesses at the minimum, since each round trip costs a fork: tiny operands, and all that is unusual kept."""
        check = self._check
        plain = self._check.simplest("seed", *([] if self._failure.is_backward else ["grad"]))
        sizes = [name for name in self._check.simplest("size") if check.answer(name)]
        lowest = {name: check.questions[name].options[0] for name in self._check.simplest("rank")}
        ranks = [{name: min(rank + more, check.answer(name)) for name, rank in lowest.items()} for more in (0, 1, 2, 5)]
        shapes = [{**rank, **dict.fromkeys(sizes, size)} for rank in ranks for size in (1, 2)]
        return [{**plain, **shape} for shape in shapes]

    def _steps(self) -> list[Answers]:
        """Each kind of choice at once, then each choice alone."""
        check = self._check
        kinds = ("form", "values", "layout", "mix"), ("grad",), ("layout",), ("size",), ("parameter",)
        alone = [{name: option} for name, each in check.questions.items() for option in _simpler(check, each)]
        # A failure that needs a certain value may have it in the first element under another seed.
        tiny = self._check.simplest("rank", "size")
        reseeded = [{**tiny, "seed": seed} for seed in SEEDS[:8] if not tiny.items() <= check.answers.items()]
        return [*(self._check.simplest(*each) for each in kinds), *alone, *reseeded, *self._plainer_layouts()]

    def _plainer_layouts(self) -> list[Answers]:
        """One that brings the failure out too is its cause, though it may need longer axes than this layout did."""
        check = self._check
        longer = {name: 2 for name in self._check.simplest("size") if check.answer(name) == 1}
        moves: list[Answers] = [
            {**longer, name: each} for name in self._check.simplest("layout") for each in causes.plainer(check, name)
        ]
        return [move for move in moves if (revised := check.revised(move)) and move.items() <= revised.answers.items()]

    def _revisions(self, moves: Sequence[Answers]) -> list[Check]:
        distinct: list[Check] = []
        for check in filter(None, map(self._check.revised, moves)):
            if check.program not in (self._check.program, *self._tried, *(each.program for each in distinct)):
                distinct.append(check)
        return distinct

    def _run(self, checks: Sequence[Check], *, until_failure: bool) -> list[Judgement]:
        trials = [Trial(check.program, self._rules) for check in checks]
        limit = self._checker.limit * (HANG_SHARE if self._failure.outcome == "timeout" else 1)
        seconds = max(self._checker.seconds_left, 0 if until_failure else self._checker.limit)
        judgements = self._checker.run(
            trials, seconds=seconds, until_failure=until_failure, limit=limit, resume=self._resume
        )
        for number, judgement in enumerate(judgements):
            if self._same(judgement):
                judgements[number] = (
                    self._checker.first_replay_without(
                        trials[number].program, self._failure, self._replays, limit=limit
                    )
                    or judgement
                )
        return judgements

    def _same(self, judgement: Judgement) -> Failure | None:
        """The failure in a judgement that is the one being shrunk. A gross error must not shrink to a slight one."""
        failure = causes.same(judgement.failures, self._failure)
        return None if failure and failure.slight and not self._failure.slight else failure

    def _adopt(self, candidates: list[Check]) -> Check | None:
        """Move to the first candidate that fails in the same way."""
        while candidates:
            judgements = self._run(candidates, until_failure=True)
            self._tried += [candidate.program for candidate in candidates[: len(judgements)]]
            if (failure := self._same(judgements[-1])) and self._keeps(candidates[len(judgements) - 1]):
                self._check, self._failure = candidates[len(judgements) - 1], failure
                return self._check
            candidates = candidates[len(judgements) :] if self._checker.seconds_left > 0 else []
        return None

    def explain(self) -> Shrunk:
        """Find the cause, which is each aspect without which the failure goes, and the least repair that passes."""
        check, aspects = self._check, causes.aspects(self._check)
        repairs = [(name, repaired) for name, aspect in aspects.items() if (repaired := check.revised(aspect.repair))]
        repairs = [(name, each) for name, each in repairs if not (name == SHAPE and self._has_real_shapes(each))]
        needs_neighbour = RULES[self._failure.rule].reference is None and not _twin_is_the_control(check)
        nearer = self._nearer([aspects[name].repair for name, _ in repairs]) if needs_neighbour else []
        checks = [*(repaired for _, repaired in repairs), *nearer]
        judged = list(zip(checks, self._run(checks, until_failure=False), strict=False))
        essential = [name for (name, _), (_, each) in zip(repairs, judged, strict=False) if not self._same(each)]
        passing = [each for each, judgement in judged if passes(judgement, self._failure)]
        neighbour = min(passing, key=_bulk, default=None) or self._any_neighbour() if needs_neighbour else None
        cause = causes.essence(essential)
        named = [name for name in essential if name != SHAPE or name in cause]
        if {MIXED, SCALAR} & cause:
            named = [name for name in named if name in cause]
        phrases = list(dict.fromkeys(phrase for name in named for phrase in aspects[name].phrases))
        starts_with_form = bool(named) and named[0].kind == "form"
        return Shrunk(check, self._failure, cause | causes.degree(self._failure), phrases, neighbour, starts_with_form)

    def _has_real_shapes(self, check: Check) -> bool:
        """Whether it has the shapes at which real values have failed. Those are no repair, whatever others do."""
        met, own = self._met.operands, check.program.operands
        has_them = all(name in own and own[name].shape == each.shape for name, each in met.items())
        return has_them and any(each.stored for each in met.values())

    def _nearer(self, repairs: list[Answers]) -> list[Check]:
        """The repairs with no further change, and shapes only a little larger."""
        sizes = {name: self._check.answer(name) for name in self._check.simplest("size")}
        larger = [{name: max(size, least) for name, size in sizes.items()} for least in (1, 2)]
        larger += [{name: self._check.answer(name) + 1} for name in self._check.simplest("rank")]
        tried = [self._check.program, *(check.program for each in repairs if (check := self._check.revised(each)))]
        moves = repairs if self._failure.outcome == "timeout" else [*repairs, *larger]
        return [check for move in moves if (check := self._only(move)) and check.program not in tried]

    def _only(self, changes: Answers) -> Check | None:
        """With this change alone: an operand that can now have a gradient does not come to need one."""
        unchanged = {f"{name}.grad": each.grad for name, each in self._check.program.operands.items()}
        return self._check.revised({**unchanged, **changes})

    def _any_neighbour(self) -> Check | None:
        """Any nearby check that passes, for where the usual one fails too."""
        moves = [
            {name: option}
            for kind in ("parameter", "number", "dtype", "grad", "form", "size")
            for name, question in self._check.questions.items()
            for option in question.options[:5]
            if question.kind == kind and option != self._check.answer(name)
        ]
        checks = [check for move in moves[:16] if (check := self._only(move))]
        judgements = self._run(checks, until_failure=False) if self._failure.outcome != "timeout" else []
        judged = zip(checks, judgements, strict=False)
        return next((check for check, judgement in judged if passes(judgement, self._failure)), None)


def _twin_is_the_control(check: Check) -> bool:
    mode = modes.EVERY[check.program.mode]
    return bool(mode.twin) and not mode.derives


def _bulk(check: Check) -> tuple[bool, int, int]:
    """How far a control is from plain. Extreme values come last, since in another dtype they are other values."""
    return check.program.extreme, check.program.elements, len(check.program.needing_grad)


def passes(judgement: Judgement, failure: Failure) -> bool:
    """Whether a program passes, having really been put to the test that another has failed."""
    if judgement.status not in ("passed", "excused") or judgement.text:
        return False
    if RULES[failure.rule].raises:
        return judgement.backward or not failure.is_backward
    return [failure.rule, failure.target] in judgement.judged


def _simpler(check: Check, question: Question) -> list[Any]:
    """A question's earlier options, but not those that would more likely be another bug than the same one."""
    answer, usual = check.answer(question.name), question.usual
    if question.kind in ("stride", "offset"):
        nearer = [each for each in (usual + 1, 2 * usual, (usual + answer) // 2, answer - 1) if usual < each < answer]
        return [] if answer == usual else [usual, *([0] if 0 < answer < usual else nearer)]
    earlier = list(question.options[: question.options.index(answer)])
    if question.kind == "dtype":
        return [each for each in earlier if each == usual or dtypes.group(each) == dtypes.group(answer)]
    if question.kind == "layout":
        alike = {"contiguous", "gapped", *causes.families(check, question)}
        return [each for each in earlier if layouts.families(each) <= alike]
    return earlier[:1] if question.kind in ("values", "seed", "form", "order", "variant", "misuse") else earlier
