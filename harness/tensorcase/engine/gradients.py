"""The claims that hold a gradient to finite differences."""

from __future__ import annotations

from typing import Iterator

from ..model import excuses
from ..model.arrays import spread
from ..model.judgement import Trial
from ..model.program import Program
from .claims import Claim, excused
from .examination import Examination
from .executor import Executor, Run
from .finite_differences import (
    STEPS,
    Differences,
    end_to_end,
    feels_a_step,
)
from .gradient_check import CERTAIN, GradientCheck, is_judged_whole
from .made_up_gradients import is_handed_on, is_surrogate
from .probe import Probe


def claims(exam: Examination) -> Iterator[Claim]:
    """The claim about each operand that has a gradient in float64."""
    executor = exam.executor
    wide = executor.reference(exam.program.widened())
    if not wide.accepted and exam.policy.differences_in_float32:
        wide = executor.widened(exam.program)
    if wide.raised or not wide.gradients:
        return
    names = [name for name in wide.program.needing_grad if _has_a_gradient(wide, name)]
    if not feels_a_step(wide):
        yield from (excused(f"{name}.grad", wide, excuses.ILL_CONDITIONED) for name in names)
        return
    if exam.policy.may_hand_on_gradient:
        handed_on = [name for name in names if is_handed_on(executor, wide, name)]
        yield from (excused(f"{name}.grad", wide, excuses.MADE_UP_GRADIENT) for name in handed_on)
        names = [name for name in names if name not in handed_on]
    found = [_claim(executor, wide, name) for name in names]
    may_be_made_up = exam.policy.may_make_up_gradient and any(each.problem for each in found)
    if may_be_made_up and any(is_surrogate(executor, wide, name) for name in names):
        found = [excused(each.target, wide, excuses.MADE_UP_GRADIENT) for each in found]
    yield from found


def _claim(executor: Executor, wide: Run, name: str) -> Claim:
    """The claim about one gradient.

    A cast to float32 on the way spoils small steps. It is looked for only if they do not clear the gradient.
    """
    if wide.program.operands[name].dtype == "float32":
        return GradientCheck(executor, wide, name, in_float32=True).claim()
    if is_judged_whole(wide):
        gradient = GradientCheck(executor, wide, name, in_float32=False)
        if not (gradient.is_clear or gradient.has_exact_slope):
            gradient = GradientCheck(executor, wide, name, in_float32=True)
        return gradient.claim()
    claim, probe = GradientCheck(executor, wide, name, in_float32=False).claim(), Probe(executor, wide)
    is_in_doubt = claim.problem or claim.excuse == excuses.KINK
    if is_in_doubt and any(map(probe.rounds_to_float32, [*wide.gradients, claim.target])):
        return GradientCheck(executor, wide, name, in_float32=True).claim()
    return claim


def _has_a_gradient(run: Run, name: str) -> bool:
    gradient = run.values.get(f"{name}.grad")
    return gradient is not None and gradient.size > 0 and gradient.shape == run.inputs[name].shape


def clears(exam: Examination, other: Program, target: str) -> bool:
    """Whether finite differences agree with this gradient of the examined call, and not with that of `other`."""
    if "own-gradient" in exam.traits:
        return False
    exams = (Examination(exam.executor, Trial(each), thorough=True, role="other") for each in (exam.program, other))
    ours, theirs = ([claim for claim in claims(each) if claim.target == target] for each in exams)
    return any(not (each.problem or each.excuse) for each in ours) and any(each.problem for each in theirs)


def smoothly_depends(exam: Examination, results: list[str], name: str) -> bool:
    """Whether these results have one slope along this operand, at two steps, and it is not 0."""
    wide = exam.executor.widened(exam.program)
    results = [each for each in results if each in wide.values and wide.values[each].dtype.kind in "fc"]
    if not (results and wide.inputs[name].size):
        return False
    differences = Differences(exam.executor, wide, results)
    weights = end_to_end([spread(wide.values[each].shape, 5) + 0.5 for each in results])
    direction = {name: spread(wide.inputs[name].shape, 4) + 0.5}
    first = differences.careful(direction, STEPS[0]).weighted(weights)
    if not first.uncertainty < CERTAIN * abs(first.value):
        return False
    second = differences.careful(direction, STEPS[1]).weighted(weights)
    return bool(abs(second.value - first.value) < CERTAIN * abs(first.value))
