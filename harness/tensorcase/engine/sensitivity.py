"""How far rounding alone can move an answer.

An element is often computed from terms that are larger than it is. Each measure here finds one kind of those. It is
taken only if the answer is still unexplained, so most checks take none.
"""

from __future__ import annotations

import math
from functools import partial
from typing import Any, Callable, Iterator

import numpy as np

from ..model.program import LONGEST
from ..model.thinning import thinned
from .executor import Run
from .finite_differences import end_to_end
from .probe import COARSE_STEP, FINE_STEP, Change, Probe, answer, flush, scale, shift, sizes
from .results import is_result
from .tolerance import EPS, WIDE_ROUNDINGS, Slack, Tolerance, slight_below

PER_MOVE = 2.1  # the slack for a move. It is over 2 so that the whole passes when every element has jumped
GROSS = 0.25  # of the largest element
MOST_POSITIONAL = 2.0**-4  # of the largest element. A kernel that is further off has lost the position
SHORT_SUM = 64  # terms
MOST_HIDDEN = 2.0**16  # times the operands and the answer. More noise than that is a jump, or a step of float32
CAST_NOISE = 2.0**-28  # of an element, from which on its noise may be that of a cast to float32
CANCELLING_NOISE = 2.0**-44  # of an element, from which on its noise is that of much larger terms
TOWARDS_ZERO = 2.0**-2, 2.0**-4, 2.0**-6, 2.0**-9  # factors on the operands
TAIL = 2.0**-16  # of a function's usual size, below which it may have saturated
TAIL_ROUNDINGS = 16  # of that usual size
FAR_TAIL = 2.0**-34  # below which even float64 would not show that
ZERO = 2.0**-40  # of the operands: a float64 answer that is only the rounding of a 0
UNDERFLOWING = 2.0**-9  # a value whose square float16 cannot hold with all its digits
LOSS_SCALE = 64
OWN_RUNS = 8
OWN_STEP = 2.0**-9  # changes how each term of a long sum is rounded
MOST_OWN = 8  # times the tolerance of the largest element or operand


def slacks(probe: Probe, name: str, want: Any, tolerance: Tolerance, reference: Run | None = None) -> Iterator[Slack]:
    """The slack that each measure gives this answer, the cheapest first."""
    if probe.subject.program.longest >= LONGEST:  # the measures would take minutes, so only a gross error counts
        yield Slack(GROSS * sizes(want).max())
        return
    measures = _Measures(probe, name, want, tolerance, reference)
    if not (tolerance.separately or tolerance.at_limits):
        yield Slack(measures.sums())
        if "resamples" in probe.subject.spelling.traits or probe.subject.spelling.policy.may_resample:
            error = measures.positions()
            yield Slack(error, singular=error > measures.whole, scattered=True)
    is_complex = want.dtype.kind == "c"
    if tolerance.at_limits and (is_complex or "float-range" in probe.subject.spelling.traits):
        yield Slack(np.where(sizes(want) < TAIL, TAIL_ROUNDINGS * tolerance.summing_unit, 0))
    exact = answer(probe.wide, name)
    if exact.size != want.size or probe.moves_by_itself(probe.wide.program, name):
        return  # there is no wider kernel to ask, or its moves would be no rounding's doing
    overflowed = np.isfinite(exact) & ~np.isfinite(np.ravel(want))
    if overflowed.any() and not tolerance.is_mostly_ordinary:  # the reference has a check of its own
        yield Slack(np.where(overflowed, np.inf, 0))
    for measure in measures.by_running():
        error = measure()
        yield Slack(error, singular=np.logical_and(error > measures.whole, not tolerance.at_limits))


class _Measures:
    """The measures of one answer. Each gives an error that rounding explains, for every element or for all."""

    def __init__(self, probe: Probe, name: str, want: Any, tolerance: Tolerance, reference: Run | None) -> None:
        self._probe, self._name, self._tolerance = probe, name, tolerance
        self._subject, self._size = probe.subject, sizes(want)
        self._operands = [thinned(self._subject.inputs[each]) for each in probe.numbers()]
        self._largest_operand = max((sizes(each).max(initial=0) for each in self._operands), default=0.0)
        self._step = tolerance.unit * tolerance.roundings / 4  # what a value may have gathered on its way
        self._longest = self._subject.program.longest
        self._in_numpy = reference if reference and reference.program.mode == "numpy" else None
        is_as_narrow = reference and reference.dtypes and reference.program.dtypes == self._subject.program.dtypes
        self._sides = 2 if is_as_narrow else 1  # of the comparison that round in this dtype
        # Values around a large mean are there to show a formula that cancels, so its own noise does not excuse it.
        # An answer of 0 is meant to cancel.
        is_zero = self._size.max(initial=0) <= ZERO * self._largest_operand
        self._must_be_stable = bool(self._in_numpy) and self._subject.program.kinds == {"shifted"} and not is_zero
        # Slack of this size leaves nothing of the answer to judge.
        self.whole = max(self._size.max() / 2, self._largest_operand * slight_below(tolerance.unit))

    def by_running(self) -> Iterator[Callable[[], Any]]:
        tolerance = self._tolerance
        yield from (partial(self._inputs, 2), partial(self._inputs, 4), self._hidden_terms)
        if not tolerance.at_limits:
            yield self._tails
            if tolerance.dtype == "float16":
                yield from (self._small_inputs, self._small_gradients)
        yield partial(self._inputs, 14)
        if not (tolerance.at_limits or tolerance.separately):
            yield from (self._constant_zeros, self._hidden_jumps)
        is_narrower = self._probe.wide.program.dtypes != self._subject.program.dtypes
        if is_narrower and not (tolerance.at_limits or self._must_be_stable):
            yield self._own_dtype

    def sums(self) -> Any:
        """The slack of a sum. An element that is small among the others has cancelled; equal terms round alike."""
        tolerance, size = self._tolerance, self._size
        relative = tolerance.relative
        if tolerance.terms > SHORT_SUM and any(map(_repeats, [*self._operands, *self._subject.gradients.values()])):
            relative += self._one_way()
        return np.maximum(relative * np.maximum(size, np.median(size) / 4), tolerance.summing_unit * size.max())

    def _one_way(self) -> float:
        """The relative error of a sum whose roundings all have one sign."""
        return self._tolerance.terms / 2 * self._tolerance.summing_unit

    def positions(self) -> Any:
        """The slack of a position along an axis, which is rounded at the size of that axis's length.

        A kernel computes positions in float32 at least. A user's function hands it a grid in the operand's dtype.
        """
        longest = max([self._longest, *self._subject.values[self._name].shape])
        spelling = self._subject.spelling
        has_a_grid = "resamples" in spelling.traits and spelling.policy.grid_has_operand_dtype
        unit = self._tolerance.unit if has_a_grid else self._tolerance.summing_unit
        share = 2 * longest * unit
        return (share if has_a_grid else min(share, MOST_POSITIONAL)) * self._size.max()

    def _inputs(self, pairs: int) -> Any:
        """What rounding the inputs does to the exact answer: cancellation, poles and jumps alike."""
        wide = self._probe.wide
        exact, moved = answer(wide, self._name), np.zeros(self._size.size)
        # Halves are exact in every dtype, so a jump that lies right at one is no matter of rounding.
        is_exact = self._subject.program.kinds == {"halves"} and self._tolerance.separately and is_result(self._name)
        for seed in range(pairs):
            sides = [self._probe.nudged(wide.program, self._name, seed, step) for step in (self._step, -self._step)]
            if any(near.size != exact.size for near in sides):
                return np.full(exact.size, np.inf)  # a rounding decides whether there is an answer at all
            moves = [
                np.where((near == exact) | (np.isnan(near) & np.isnan(exact)), 0, abs(near - exact)) for near in sides
            ]
            moved = np.maximum(moved, np.minimum(*moves) if is_exact else np.maximum(*moves))
        return PER_MOVE * np.where(np.isnan(moved), np.inf, moved)

    def _moved_by(self, change: Change, amount: float) -> Any:
        """How far the exact answer moves with this change of the operands, where it stays finite."""
        wide = self._probe.wide
        near = self._probe.changed(wide.program, self._name, change, amount, self._probe.movable())
        return sizes(near - answer(wide, self._name)) if near.size == self._size.size else np.zeros(self._size.size)

    def _hidden_terms(self) -> Any:
        """Terms that no input shows, as the 1 in `1 - tanh(x)**2`. The noise of float64 has their size."""
        tolerance, size = self._tolerance, self._size
        runs = [] if self._must_be_stable else [self._probe.wide]
        runs += [self._in_numpy] if self._in_numpy and self._in_numpy.script.lines else []  # it can be run again here
        terms, most = np.zeros(size.size), MOST_HIDDEN * max(size.max(), self._largest_operand, 1.0)
        for noise in (each for run in runs for each in self._noises(run)):
            shown = noise / EPS["float64"]
            terms = np.maximum(terms, np.where((shown > 2 * size) & (shown < most), shown, 0))
        # A long sum has noise too, which is no reason to keep one in half precision.
        may_be_a_sum = terms < math.sqrt(tolerance.terms) / 2 * size
        terms = np.where(may_be_a_sum, np.minimum(terms, 4 * size.max()), terms)
        return self._pooled((self._sides * tolerance.roundings * tolerance.unit + tolerance.precision) * terms)

    def _noises(self, run: Run) -> Iterator[Any]:
        """The noise of a run's answer as its values move, and for an elementwise call as its zeros do."""
        measure = partial(self._probe.noise, run.program, self._name, count=self._size.size)
        fine, coarse = measure(FINE_STEP), measure(COARSE_STEP)
        is_tiny = "tiny" in self._subject.program.kinds  # beside which any larger term has a cast's noise
        if run is not self._in_numpy and not is_tiny and self._probe.rounds_to_float32(self._name):
            coarse = np.where(coarse < CAST_NOISE * self._size, coarse, coarse * EPS["float64"] / EPS["float32"])
        yield np.maximum(fine, coarse)
        if self._tolerance.separately and not all(np.all(each) for each in self._operands):
            yield measure(COARSE_STEP, of_zeros=True)

    def _pooled(self, slack: Any) -> Any:
        """An element that cancels to 0 may do so exactly in every run that was tried. It gets the others' slack."""
        if self._tolerance.separately:
            return slack
        of_cancelled = slack[self._size <= slack].max(initial=0)
        return np.where(self._size <= of_cancelled / 16, np.maximum(slack, of_cancelled), slack)

    def _tails(self) -> Any:
        """A function that has saturated is rounded at its usual size, though it is too flat to show any noise."""
        tolerance, size, usual = self._tolerance, self._size, self._usual_size()
        is_tail = size < TAIL * usual
        if tolerance.separately and is_tail.any():  # `exp` has a tail too, and keeps its digits there
            noise = self._probe.noise(self._probe.wide.program, self._name, COARSE_STEP, size.size)
            is_zero = answer(self._subject, self._name) == 0
            is_tail &= is_zero | (noise > CANCELLING_NOISE * size) | (size < FAR_TAIL * usual)
        slack = np.where(is_tail, TAIL_ROUNDINGS * tolerance.summing_unit * usual, 0)
        least = 2 * float(tolerance.limits.tiny)  # a tail leaves the range of float16 long before it is that flat
        return np.where((size < least) & (size < math.sqrt(TAIL) * usual), np.maximum(slack, least), slack)

    def _usual_size(self) -> Any:
        """The size of the answer where nothing cancels: its own nearer to 0, or that of what it is computed from."""
        wide, usual = self._probe.wide, np.zeros(self._size.size)
        for factor in TOWARDS_ZERO:
            nearer = sizes(self._probe.changed(wide.program, self._name, scale, factor, wide.program.data))
            usual = np.maximum(usual, nearer) if nearer.size == usual.size else usual
        usual = np.minimum(usual, max(self._largest_operand, 1.0))  # a pole is no tail
        separately = self._tolerance.separately
        source = _of_small_operands if is_result(self._name) else _of_incoming_gradient
        return np.maximum(usual if separately else usual.max(), source(wide, self._name, separately))

    def _small_inputs(self) -> Any:
        """In float16 a product of small values is 0. This is what the answer loses if those values are."""
        return PER_MOVE * self._moved_by(flush, UNDERFLOWING)

    def _small_gradients(self) -> Any:
        """What underflows on the way back in float16. A larger incoming gradient keeps it, as loss scaling does."""
        if is_result(self._name):
            return 0.0
        plain = self._subject.program.plain()
        usual, scaled = (
            self._probe.changed(plain, self._name, scale, each, ["gradient"]) / each for each in (1, LOSS_SCALE)
        )
        return 2 * PER_MOVE * sizes(usual - scaled) if usual.size == scaled.size == self._size.size else 0.0

    def _constant_zeros(self) -> Any:
        """An answer that cancels to 0 whatever the operands are has terms that no move of them can show."""
        wide, terms = self._probe.wide, max(self._largest_operand, 1.0) * math.sqrt(self._tolerance.terms)
        if self._size.max() > ZERO * terms:
            return 0.0
        near = self._probe.nudged(wide.program, self._name, 0, OWN_STEP)
        is_constant = np.array_equal(near, answer(wide, self._name))
        terms = max(terms, self._size.max() / EPS["float64"])  # what is left of them in float64 is their rounding
        return WIDE_ROUNDINGS * self._tolerance.summing_unit * terms if is_constant else 0.0

    def _hidden_jumps(self) -> Any:
        """A small value that is added to larger ones is rounded as they are, which may carry it over a jump."""
        far, near = (
            np.maximum(self._moved_by(shift, step), self._moved_by(shift, -step))
            for step in (self._step, self._step / 16)
        )
        is_smooth = np.abs(far - 16 * near) <= far / 2
        return PER_MOVE * np.where(is_smooth, 0, far)

    def _own_dtype(self) -> Any:
        """The part of the error that comes and goes with the inputs' last bits. A fault stays as it is."""
        plain, errors = self._subject.program.plain(), []
        if self._probe.moves_by_itself(plain, self._name):
            return 0.0
        for seed in range(OWN_RUNS):
            nudged = partial(self._probe.nudged, name=self._name, seed=seed, step=max(self._step, OWN_STEP), held=True)
            own, exact = nudged(plain), nudged(self._probe.wide.program)
            if not own.size == exact.size == self._size.size:
                return 0.0
            errors.append(own - exact)
        lasting = np.mean(errors, axis=0)
        # Values on a lattice can all round one way in a sum. If so, the error goes when they are moved off it.
        is_gone = np.abs(lasting) < self._tolerance.relative * self._size / 4
        noise = sizes(np.abs(errors - lasting).max(axis=0))
        return np.maximum(self._of_noise(noise), is_gone * self._size * self._one_way())

    def _of_noise(self, noise: Any) -> Any:
        """The slack for a kernel's own noise, unless that is a narrower dtype's or a long half-precision sum's."""
        tolerance, size = self._tolerance, self._size
        if tolerance.is_half and min(self._longest, tolerance.terms) > SHORT_SUM:
            of_a_sum = np.minimum(math.sqrt(tolerance.terms) * tolerance.unit * size, 8 * np.median(noise))
            noise = np.where(noise > of_a_sum, noise, 0)
        most = MOST_OWN * tolerance.roundings * tolerance.unit * max(size.max(), self._largest_operand)
        has_cancelled = size <= ZERO * self._largest_operand  # so its terms may be of any size
        return self._pooled(np.where(has_cancelled, 4 * noise, np.minimum(4 * noise, most)))


def _repeats(values: Any) -> bool:
    values = thinned(values)
    return bool(2 * len(np.unique(values)) <= values.size)


def _of_small_operands(run: Run, name: str, separately: bool) -> Any:
    """The size of the terms of a result such as `x - tanh(x)`, near 0."""
    count = run.values[name].size
    operands = [sizes(run.inputs[each]) for each in run.program.data if separately]
    return np.max([np.zeros(count), *(each * (each < 1) for each in operands if each.size == count)], axis=0)


def _of_incoming_gradient(run: Run, name: str, separately: bool) -> Any:
    """The size that a gradient has if the results vary in proportion to its operand."""
    sent, count = sizes(end_to_end(list(run.gradients.values()))), run.values[name].size
    if separately and sent.size == count:
        return sent
    results = sizes(end_to_end([run.values[each] for each in run.gradients]))
    slope = min(1.0, np.median(results) / sizes(run.inputs[name[: -len(".grad")]]).max())
    return np.nan_to_num(sent.max(initial=0) * slope * min(1, sent.size / count))
