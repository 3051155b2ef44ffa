"""The claims that hold a gradient to finite differences."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, Iterator

import numpy as np

from ..model import excuses, modes
from ..model.arrays import spread
from ..model.judgement import Trial
from ..model.program import Program
from .claims import Claim, about_values, excused, tolerance_of
from .examination import Examination
from .executor import Executor, Run
from .finite_differences import MARGIN, PRECISION, Differences, Estimate, end_to_end, feels_a_step, moved_by
from .probe import Probe
from .sensitivity import slacks
from .tolerance import LEAST_GROSS, Comparison, compare, shown

# As shares of each element.
STEPS = 2.0**-13, 2.0**-10.3, 2.0**-8, 2.0**-6.4
FINEST_STEP = 2.0**-22
STEPS_IN_FLOAT32 = 2.0**-9, 2.0**-8.1, 2.0**-7.3, 2.0**-6.4  # for a call that rounds to it on the way
BLAMING = 3  # steps that must agree on another slope
CERTAIN = 0.01  # of the gradient's scale: an estimate that is less certain than this says nothing
FLAT = 1e-6  # of the gradient that is sent: where all slopes are 0, an estimate must be as certain as this
SAMPLED = 8  # elements that are each moved alone, where kinks hide the slope of the whole
DIRECTIONS = 12


def claims(exam: Examination) -> Iterator[Claim]:
    """The claim about each operand that has a gradient in float64."""
    executor = exam.executor
    wide = executor.reference(exam.program.widened())
    if wide.raised or not wide.gradients:
        return
    names = [name for name in wide.program.needing_grad if _has_a_gradient(wide, name)]
    if not feels_a_step(wide):
        yield from (excused(f"{name}.grad", wide, excuses.ILL_CONDITIONED) for name in names)
        return
    if exam.policy.may_hand_on_gradient:
        handed_on = [name for name in names if _is_handed_on(wide, name)]
        yield from (excused(f"{name}.grad", wide, excuses.MADE_UP_GRADIENT) for name in handed_on)
        names = [name for name in names if name not in handed_on]
    found = [_claim(executor, wide, name) for name in names]
    may_be_made_up = exam.policy.may_make_up_gradient and any(each.problem for each in found)
    if may_be_made_up and any(_is_surrogate(executor, wide, name) for name in names):
        found = [excused(each.target, wide, excuses.MADE_UP_GRADIENT) for each in found]
    yield from found


def _claim(executor: Executor, wide: Run, name: str) -> Claim:
    """The claim about one gradient.

    A cast to float32 on the way spoils small steps. It is looked for only if they do not clear the gradient.
    """
    claim, probe = _Gradient(executor, wide, name, in_float32=False).claim(), Probe(executor, wide)
    is_in_doubt = claim.problem or claim.excuse == excuses.KINK
    if is_in_doubt and any(map(probe.rounds_to_float32, [*wide.gradients, claim.target])):
        return _Gradient(executor, wide, name, in_float32=True).claim()
    return claim


def _has_a_gradient(run: Run, name: str) -> bool:
    gradient = run.values.get(f"{name}.grad")
    return gradient is not None and gradient.size > 0 and gradient.shape == run.inputs[name].shape


def _is_handed_on(run: Run, name: str) -> bool:
    return any(np.array_equal(run.values[f"{name}.grad"], sent) for sent in run.gradients.values())


class _Gradient:
    """The gradient of one operand. All its elements move at once; if that slope is wrong, they are halved to one.

    A complex operand moves along the real axis, which judges the real part. A missing conjugate shows there too.
    """

    def __init__(self, executor: Executor, wide: Run, name: str, *, in_float32: bool) -> None:
        self._executor, self._wide, self._name, self._target = executor, wide, name, f"{name}.grad"
        self._whole = wide.values[self._target].ravel()
        self._got = self._whole.real
        self._differences = Differences(executor, wide, list(wide.gradients), in_float32=in_float32)
        self._steps = STEPS_IN_FLOAT32 if in_float32 else STEPS
        self._weights = end_to_end(list(wide.gradients.values())).conj()
        self._sent = float(np.abs(self._weights).max(initial=0))
        self._sizes = _sizes(wide.inputs[name])
        shape = self._got.shape
        signs = np.where(spread(shape, 4) > 0.5, 1.0, -1.0)
        self._direction = signs * (0.5 + spread(shape, 6) / 2) * self._sizes
        self._precision = (LEAST_GROSS if in_float32 else PRECISION) + 2 * wide.spelling.description.precision
        self._scale = float(np.abs(self._got[np.isfinite(self._got)]).max(initial=0))

    def claim(self) -> Claim:
        defined = self._defined()
        if not defined.any():
            return excused(self._target, self._wide, excuses.UNDEFINED)
        finite = np.isfinite(self._got)
        suspects = list(np.flatnonzero(defined & ~finite)[:SAMPLED])
        is_clear, more = self._survey(np.flatnonzero(defined & finite))
        certain = 0
        for element in [*suspects, *more]:
            estimates = self._of_element(element)
            blaming = [each for each in estimates if self._misses(element, each)]
            if not self._agree(element, blaming):
                certain += element in more and any(map(self._is_certain, estimates))
                continue
            best = min(blaming, key=lambda each: each.uncertainty)
            if self._is_rounding(element, best):
                certain += 1
            elif not (self._may_have_crossed(element, best) or self._is_a_stair(element)):
                return self._wrong(element, best)
        if suspects or not (is_clear or 2 * certain >= len(more) > 0):
            return excused(self._target, self._wide, excuses.KINK)
        return self._right(int(np.argmax(defined & finite)))

    def _defined(self) -> Any:
        """The elements that lead only to finite results, as far as that can be told."""
        finite = [np.isfinite(self._wide.values[name]).ravel() for name in self._wide.gradients]
        if "elementwise" in self._wide.spelling.traits and len(finite) == 1 and finite[0].size == self._got.size:
            return finite[0]
        return np.full(self._got.size, all(each.all() for each in finite))

    def _survey(self, elements: Any) -> tuple[bool, list[int]]:
        """Whether the slope along these elements together is right, and if not, which to move alone."""
        if not elements.size:
            return False, []
        direction = self._along(elements)
        quick = self._differences.quick({self._name: direction}, self._steps[0]).weighted(self._weights)
        if self._excess(elements, quick) <= 0 and self._is_sharp(elements, quick):
            return True, []
        careful = self._careful(direction, self._steps[0])
        scattered = [int(each) for each in elements[np.argsort(spread(elements.shape, 3))[:SAMPLED]]]
        if not self._excess(elements, careful) > 0:
            is_clear = self._is_sharp(elements, careful)
            return is_clear, [] if is_clear else scattered
        while elements.size > 1:
            elements = max(np.array_split(elements, 2), key=self._excess_of_part)
        return False, list(dict.fromkeys([int(elements[0]), *scattered]))

    def _is_sharp(self, elements: Any, slope: Estimate) -> bool:
        """Whether an error of the gradient's own size would have shown."""
        length = np.linalg.norm(self._got[elements] * self._direction[elements])
        is_flat = length + slope.uncertainty < FLAT * np.linalg.norm(self._direction[elements]) * self._sent
        return bool(MARGIN * slope.uncertainty <= CERTAIN * length or is_flat)

    def _along(self, elements: Any) -> Any:
        direction = np.zeros(self._got.size)
        direction[elements] = self._direction[elements]
        return direction

    def _careful(self, direction: Any, step: float) -> Estimate:
        return self._differences.careful({self._name: direction}, step).weighted(self._weights)

    def _excess(self, elements: Any, slope: Estimate) -> float:
        """By how much the gradient misses the slope along these elements, beyond what it may."""
        terms = self._got[elements] * self._direction[elements]
        allowed = self._precision * np.linalg.norm(terms) + MARGIN * slope.uncertainty
        return float(abs(slope.value - terms.sum()) - allowed)

    def _excess_of_part(self, elements: Any) -> float:
        excess = self._excess(elements, self._careful(self._along(elements), self._steps[0]))
        return excess if np.isfinite(excess) else -np.inf

    def _of_element(self, element: int) -> list[Estimate]:
        """One element's derivative at each step, until one clears its gradient or enough blame it."""
        direction, estimates = np.eye(1, self._got.size, element).ravel(), []
        for step in self._steps:
            estimates.append(self._careful(direction, step * self._sizes[element]))
            misses = [self._misses(element, each) for each in estimates]
            if sum(misses) == BLAMING or (self._is_certain(estimates[-1]) and not misses[-1]):
                break
        return estimates

    def _allowed(self, estimate: Estimate) -> float:
        return float(self._precision * max(self._scale, abs(estimate.value)) + MARGIN * estimate.uncertainty)

    def _is_certain(self, estimate: Estimate) -> bool:
        scale = max(self._scale, abs(estimate.value))
        return bool(estimate.uncertainty <= max(CERTAIN / MARGIN * scale, FLAT * self._sent))

    def _misses(self, element: int, estimate: Estimate) -> bool:
        got = self._got[element]
        if np.isfinite(got):
            return bool(abs(got - estimate.value) > self._allowed(estimate))
        return bool(estimate.uncertainty <= CERTAIN * max(self._scale, abs(estimate.value), LEAST_GROSS * self._sent))

    def _agree(self, element: int, blaming: list[Estimate]) -> bool:
        """Whether enough steps blame it, and they are nearer to each other than to it."""
        if len(blaming) < BLAMING:
            return False
        values = np.array([each.value for each in blaming])
        return not np.ptp(values) > np.abs(values - self._got[element]).min() / 2

    def _is_rounding(self, element: int, estimate: Estimate) -> bool:
        """Whether the gradient's own rounding explains its error, as where its terms cancel to 0."""
        want = self._with(element, estimate.value)
        tolerance = tolerance_of(self._executor, self._wide, self._target)
        measured = slacks(Probe(self._executor, self._wide), self._target, want, tolerance)
        return bool(np.isfinite(self._got[element])) and not compare(self._whole, want, tolerance, measured).problem

    def _with(self, element: int, slope: float) -> Any:
        """The gradient, with this as the real part of one element."""
        changed = self._whole.copy()
        changed.real[element] = slope
        return changed

    def _may_have_crossed(self, element: int, estimate: Estimate) -> bool:
        """Whether the gradient jumps nearby: at a pole, or at a kink that only a second derivative shows."""
        is_smooth = estimate.uncertainty <= max(CERTAIN * abs(estimate.value), FLAT * self._sent)
        if is_smooth and not modes.EVERY[self._wide.program.mode].derives:
            return False
        got, change = (
            self._got[element],
            (self._steps[0] * self._direction).reshape(self._wide.inputs[self._name].shape),
        )
        for sign in 1, -1:
            near = self._executor.run(self._wide.program, {self._name: partial(moved_by, sign * change)})
            moved = abs(near.values.get(self._target, self._got).flat[element].real - got)
            if moved > max(abs(got - estimate.value) / 16, CERTAIN * abs(got)):
                return True
        return False

    def _is_a_stair(self, element: int) -> bool:
        """Whether a gradient of 0 is right, since the function rises in steps that are finer than ours."""
        direction = {self._name: np.eye(1, self._got.size, element).ravel()}
        finest, largest = (
            np.count_nonzero(self._differences.quick(direction, step * self._sizes[element]).value)
            for step in (FINEST_STEP, self._steps[-1])
        )
        return bool(self._got[element] == 0 and finest <= largest // 8)  # most results stay on their stair

    def _wrong(self, element: int, estimate: Estimate) -> Claim:
        got, right = self._got[element], np.float64(estimate.value)
        want, has = self._with(element, right).real, "has the real part" if np.iscomplexobj(self._whole) else "holds"
        miss = float(abs(got - right))
        error = miss / max(abs(right), self._scale if miss < LEAST_GROSS * self._scale else 0) if right else np.inf
        atol = min(self._allowed(estimate), miss / 2) if np.isfinite(miss) else self._allowed(estimate)
        comparison = Comparison(
            f"{has} {shown(got)}, but should hold {shown(right)}",
            element=element,
            element_atol=max(atol, PRECISION) if not np.isfinite(miss) else atol,
            uniform=False,
            error=float(error) if np.isfinite(error) else None,
            slight=miss < LEAST_GROSS * self._scale,
        )
        return about_values(self._target, comparison, self._real_run(), want)._replace(estimate=self._distance())

    def _right(self, element: int) -> Claim:
        atol = self._precision * self._scale or PRECISION
        uniform = bool(np.isfinite(self._got).all())
        comparison = Comparison(None, PRECISION, atol, element, atol, uniform)
        return about_values(self._target, comparison, self._real_run(), self._got)

    def _real_run(self) -> Run:
        """The run with only the real part of this gradient, which is all that a script may assert."""
        wide, target = self._wide, self._target
        if not np.iscomplexobj(self._whole):
            return wide
        values = {**wide.values, target: wide.values[target].real}
        return replace(wide, values=values, readings={**wide.readings, target: f"np.real({wide.readings[target]})"})

    def _distance(self) -> float | None:
        """The whole gradient's distance from the right one, as a share of its length, from a few slopes."""
        count = self._got.size
        signs = np.eye(count) if count <= DIRECTIONS else np.random.RandomState(0).choice([-1, 1], (DIRECTIONS, count))
        step = self._steps[0] * float(np.median(self._sizes))
        slopes = [self._differences.quick({self._name: each}, step).weighted(self._weights).value for each in signs]
        share = float(np.linalg.norm(signs @ self._got - slopes) / np.linalg.norm(slopes))
        return share if np.isfinite(share) else None


def _sizes(values: Any) -> Any:
    """What each element's step is a share of: itself, unless it is tiny among the others."""
    sizes = np.abs(values).astype("float64").ravel()
    sizes = np.where(np.isfinite(sizes), sizes, 0)
    return np.maximum(sizes, (np.median(sizes) or sizes.max() or 1.0) / 16)


def _is_surrogate(executor: Executor, wide: Run, name: str) -> bool:
    """Whether a call is there for the gradient that it makes up: it hands its operand on, or rounds it to steps."""
    given, results = wide.inputs[name], [wide.values[each] for each in wide.gradients]
    if all(np.array_equal(each, given) for each in results):
        return True
    change = STEPS[0] / 8 * spread(given.shape, 4)
    moved = executor.run(wide.program.with_grads([]), {name: lambda values: np.asarray(values + change)})
    pairs = zip(results, (moved.values.get(each, np.zeros(0)) for each in wide.gradients))
    changed = sum(np.count_nonzero(a != b) if a.shape == b.shape else a.size for a, b in pairs)
    is_flat = changed <= min(given.size, sum(each.size for each in results)) // 20
    return bool(is_flat and wide.values[f"{name}.grad"].any())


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
