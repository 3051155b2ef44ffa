"""The comparison of one operand's gradient with finite differences."""

from __future__ import annotations

import itertools
from dataclasses import replace
from functools import partial
from typing import Any, Iterable

import numpy as np

from ..model import excuses, modes
from ..model.arrays import spread
from ..model.thinning import thinned
from .claims import Claim, about_values, excused, tolerance_of
from .executor import Executor, Run
from .finite_differences import (
    FINEST_STEP,
    MARGIN,
    PRECISION,
    STEPS,
    STEPS_IN_FLOAT32,
    Differences,
    Estimate,
    end_to_end,
    moved_by,
    step_sizes,
)
from .probe import Probe
from .sensitivity import slacks
from .tolerance import LEAST_GROSS, Comparison, compare, shown

BLAMING = 3  # steps that must agree on another slope
CERTAIN = 0.01  # of the gradient's scale: an estimate that is less certain than this says nothing
FLAT = 1e-6  # of the gradient that is sent: where all slopes are 0, an estimate must be as certain as this
SAMPLED = 8  # elements that are each moved alone, where kinks hide the slope of the whole
DIRECTIONS = 12
FINER = 1, 2.1, 4.3, 8.9, 18.1  # divisors of a large call's first step, among which the best are sought
NOISIEST = 0.1  # of a slope's size: beyond this bound on its noise, the noise that is seen says nothing


def is_judged_whole(wide: Run) -> bool:
    """Whether the slope along all elements decides: the search for one to blame is long, or may show too little."""
    return wide.program.is_large or wide.spelling.policy.blames_the_whole


class GradientCheck:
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
        self._sizes = step_sizes(wide.inputs[name])
        shape = self._got.shape
        signs = np.where(spread(shape, 4) > 0.5, 1.0, -1.0)
        self._direction = signs * (0.5 + spread(shape, 6) / 2) * self._sizes
        self._precision = (LEAST_GROSS if in_float32 else PRECISION) + 2 * wide.spelling.description.precision
        # The elements whose gradient is finite, and that lead only to finite results.
        self._usable = np.flatnonzero(self._defined() & np.isfinite(self._got))
        self._is_clear: bool | None = None
        self._scale = float(np.abs(self._got[np.isfinite(self._got)]).max(initial=0))

    @property
    def _typical(self) -> float:
        """The size of a typical element, if the gradient has not cancelled to nothing."""
        typical = float(np.median(np.abs(thinned(self._got))))
        return typical if typical > FLAT * self._sent else np.inf

    @property
    def is_clear(self) -> bool:
        """Whether two runs show that the gradient is right, along all those elements together."""
        if self._is_clear is None:
            elements = self._usable
            quick = self._quick(elements)
            self._is_clear = bool(
                elements.size and self._excess(elements, quick) <= 0 and self._is_sharp(elements, quick)
            )
        return self._is_clear

    @property
    def has_exact_slope(self) -> bool:
        """Whether the slope along them is as steady as only float64 makes it."""
        slope = self._careful(self._along(self._usable), self._steps[0])
        return bool(slope.uncertainty <= PRECISION * abs(slope.value))

    def claim(self) -> Claim:
        defined = self._defined()
        if not defined.any():
            return excused(self._target, self._wide, excuses.UNDEFINED)
        finite = np.isfinite(self._got)
        suspects = list(np.flatnonzero(defined & ~finite)[:SAMPLED])
        elements = self._usable
        is_in_doubt = is_judged_whole(self._wide) and not self.is_clear
        best = self._best_slopes(self._along(elements), self._length(elements)) if is_in_doubt else []
        if best and self._is_met_by(best):
            self._is_clear = True
        is_clear, candidates = self._survey(elements)
        if not is_clear and self._wide.spelling.policy.blames_the_whole and self._is_wrong_as_a_whole(best):
            problem = "has another slope than its result"
            return Claim(self._target, problem, self._wide, estimate=self._distance())
        certain, more = 0, []
        for element in itertools.chain(suspects, candidates):
            more += [] if element in suspects else [element]
            estimates = self._of_element(element)
            blaming = [each for each in estimates if self._misses(element, each)]
            if not self._agree(element, blaming):
                certain += element in more and any(map(self._is_certain, estimates))
                continue
            surest = min(blaming, key=lambda each: each.uncertainty)
            if self._is_rounding(element, surest):
                certain += 1
            elif not (self._may_have_crossed(element, surest) or self._is_a_stair(element)):
                return self._wrong(element, surest)
        if suspects or not (is_clear or 2 * certain >= len(more) > 0):
            return excused(self._target, self._wide, excuses.KINK)
        return self._right(int(np.argmax(defined & finite)))

    def _best_slopes(self, along: Any, size: float) -> list[Estimate]:
        """The most certain slopes along a direction at several steps, with the noise that is seen in them.

        `size` is what the slope is likely to be. Around a large mean, no one step is both above the bound on the noise
        and below the curvature.
        """
        direction, steps = {self._name: along}, [self._steps[0] / each for each in FINER]
        if (
            not self._differences.quick(direction, steps[0]).weighted(self._weights).uncertainty
            < NOISIEST / MARGIN * size
        ):
            return []
        slopes = [
            self._differences.careful(direction, step, with_noise=False).weighted(self._weights) for step in steps
        ]
        is_finite = all(np.isfinite(each.uncertainty) for each in slopes)
        return sorted(slopes, key=lambda each: each.uncertainty)[:BLAMING] if is_finite else []

    def _is_met_by(self, slopes: list[Estimate]) -> bool:
        """Whether the slope of all the elements is the gradient's at each step. Noise would not agree so often."""
        elements = self._usable
        want, allowed = self._got[elements] @ self._direction[elements], CERTAIN * self._length(elements)
        return all(self._excess(elements, each) <= 0 and abs(each.value - want) <= allowed for each in slopes)

    def _length(self, elements: Any) -> float:
        """The usual size of a slope along these elements, by the gradient."""
        return float(np.linalg.norm(self._got[elements] * self._direction[elements]))

    def _is_wrong_as_a_whole(self, best: list[Estimate]) -> bool:
        """Whether enough steps agree on another slope along all the elements. One alone may hardly move a loss."""
        elements = self._usable
        slopes = best or [self._careful(self._along(elements), step) for step in self._steps[:BLAMING]]
        values = np.array([each.value for each in slopes])
        miss = np.abs(values - self._got[elements] @ self._direction[elements]).min()
        is_wrong = all(self._excess(elements, each) > 0 for each in slopes) and bool(np.ptp(values) < miss / 4)
        return is_wrong or self._is_wrong_along_itself()

    def _is_wrong_along_itself(self) -> bool:
        """Whether the slope is wrong when each element moves as its gradient points, where like errors add up."""
        along = np.sign(self._got) * np.abs(self._along(self._usable))
        want = float(np.nansum(self._got * along))
        slopes = self._best_slopes(np.nan_to_num(along), want)
        misses = [abs(each.value - want) - MARGIN * each.uncertainty for each in slopes]
        return bool(slopes and min(misses) > max(CERTAIN * want, 4 * np.ptp([each.value for each in slopes])))

    def _defined(self) -> Any:
        """The elements that lead only to finite results, as far as that can be told."""
        finite = [np.isfinite(self._wide.values[name]).ravel() for name in self._wide.gradients]
        if "elementwise" in self._wide.spelling.traits and len(finite) == 1 and finite[0].size == self._got.size:
            return finite[0]
        return np.full(self._got.size, all(each.all() for each in finite))

    def _survey(self, elements: Any) -> tuple[bool, Iterable[int]]:
        """Whether the slope along these elements together is right, and if not, which to move alone."""
        if not elements.size:
            return False, []
        if self.is_clear:
            return True, []
        careful = self._careful(self._along(elements), self._steps[0])
        scattered = [int(each) for each in elements[np.argsort(spread(elements.shape, 3))[:SAMPLED]]]
        if not self._excess(elements, careful) > 0:
            is_clear = self._is_sharp(elements, careful)
            return is_clear, [] if is_clear else scattered
        if self._wide.program.is_large:  # halving takes many runs, and most faults touch most elements
            return False, itertools.chain(scattered[:2], map(self._worst, [elements]), scattered[2:])
        return False, dict.fromkeys([self._worst(elements), *scattered])

    def _quick(self, elements: Any) -> Estimate:
        return self._differences.quick({self._name: self._along(elements)}, self._steps[0]).weighted(self._weights)

    def _worst(self, elements: Any) -> int:
        """The element that is left, if the half whose slope is further off is kept again and again."""
        while elements.size > 1:
            elements = max(np.array_split(elements, 2), key=self._excess_of_part)
        return int(elements[0])

    def _is_sharp(self, elements: Any, slope: Estimate) -> bool:
        """Whether an error of the gradient's own size would have shown."""
        length = self._length(elements)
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
        is_large = self._wide.program.is_large
        slope = self._quick(elements) if is_large else self._careful(self._along(elements), self._steps[0])
        excess = self._excess(elements, slope)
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
        is_gross = self._wide.program.is_large and abs(self._got[element] - estimate.value) > CERTAIN * self._typical
        measured = () if is_gross else slacks(Probe(self._executor, self._wide), self._target, want, tolerance)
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
