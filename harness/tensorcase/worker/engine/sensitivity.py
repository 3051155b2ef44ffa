"""How far rounding alone can move a program's answers, measured by running it on inputs that are moved a little.

An element is often computed from terms that are larger than it is. Each measure here finds one kind of those, and is
taken only if the answer is still unexplained, so most checks take none.
"""

from __future__ import annotations

import math
from functools import partial
from typing import Any, Callable, Iterable, Iterator

import numpy as np

from . import dtypes
from .arrays import spread, to_bfloat16
from .executor import Executor, Moves, Run
from .finite_differences import end_to_end
from .program import Program
from .results import is_result
from .tolerance import EPS, WIDE_ROUNDINGS, Slack, Tolerance, slight_below

PAIRS = (2, 4, 14)  # of opposite nudges, after each of which the answer is judged again
MARGIN = 2.1  # times the largest move. It is over 2 so that the whole passes when every element has jumped
LINE_STEP = 2.0**-30  # changes the low bits of every float64 term, and little else
LINE = np.sin(np.arange(12.0) ** 2)  # irregular, so that no term is rounded alike at all of them
COARSE_STEP = 2.0**-19  # does the same for float32
MOST_HIDDEN = 2.0**16  # times the operands and the answer. More noise than that is a jump, or a float32 step
TAIL = 2.0**-16  # of a function's value nearer to 0, below which it has saturated
TOWARDS_ZERO = 2.0**-2, 2.0**-4, 2.0**-6, 2.0**-9
UNDERFLOWING = 2.0**-9  # a value whose square float16 cannot hold with all its digits
LOSS_SCALE = 64
OWN_RUNS = 8
OWN_STEP = 2.0**-9  # which changes how each term of a long sum is rounded
SHORT_SUM = 64  # terms


class Sensitivity:
    """The measures of one program, which its results and gradients share."""

    def __init__(self, executor: Executor, subject: Run, reference: Run | None = None) -> None:
        self._executor, self._subject, self._reference = executor, subject, reference
        self._runs: dict[Any, Run] = {}

    def slacks(self, name: str, want: Any, tolerance: Tolerance) -> Iterator[Slack]:
        """The cheapest first."""
        want = np.ravel(want)
        size = np.where(np.isfinite(want), np.abs(want.astype("complex128")), 0)
        if not (tolerance.separately or tolerance.extreme):
            yield Slack(self._of_sums(size, tolerance))
            yield Slack(self._of_positions(size, tolerance), scattered=True)
        wide = self._executor.widened(self._subject.program)
        exact = _answer(wide, name)
        if exact.size != want.size or self._moves_by_itself(wide, name):
            return  # there is no wider kernel to ask, or its moves would be no rounding's doing
        if np.any(np.isfinite(exact) & ~np.isfinite(want)):  # the reference overflowed, and has a check of its own
            yield Slack(np.where(np.isfinite(exact) & ~np.isfinite(want), np.inf, 0))
        whole = max(size.max() / 2, self._largest_operand() * slight_below(tolerance.unit))
        measures: list[Callable[[], Any]] = [
            *(partial(self._of_inputs, wide, name, tolerance, pairs) for pairs in PAIRS[:2]),
            partial(self._of_hidden_terms, wide, name, size, tolerance),
            partial(self._of_tails, wide, name, size, tolerance),
            partial(self._of_constant_zeros, wide, name, size, tolerance),
            partial(self._of_underflow, wide, name, tolerance),
            partial(self._of_small_gradients, name, size, tolerance),
            partial(self._of_inputs, wide, name, tolerance, PAIRS[-1]),
            partial(self._of_hidden_jumps, wide, name, size, tolerance),
            partial(self._of_own_dtype, wide, name, size, tolerance),
        ]
        for measure in measures:
            error = measure()
            yield Slack(error, np.logical_and(error > whole, not tolerance.extreme))

    def rounds_to_float32(self, name: str) -> bool:
        """Whether a float64 answer has the noise of float32, as after a cast on the way."""
        wide = self._executor.widened(self._subject.program)
        exact = _answer(wide, name)
        noise = self._noise_along(wide.program, name, COARSE_STEP, exact.size)
        return bool(noise.max(initial=0) > 2.0**-36 * np.nan_to_num(np.abs(exact), posinf=0).max(initial=0))

    def _noise_along(self, program: Program, name: str, step: float, count: int) -> Any:
        """How far the answers along a short line are from the parabola that fits them."""
        answers = [_first_of(self._nudged(program, 0, step * each), name) for each in LINE]
        if any(each.size != count for each in answers):
            return np.zeros(count)
        changes, powers = np.array(answers) - answers[0], np.vander(LINE, 3)
        residuals = changes - powers @ (np.linalg.pinv(powers) @ changes)
        return np.nan_to_num(np.abs(residuals).max(axis=0))

    def _moves_by_itself(self, run: Run, name: str) -> bool:
        """By more than the order in which threads add up their sums explains."""
        once, again = _answer(run, name), _answer(self._run(run.program, (), _scale, 1), name)
        unit = EPS.get(run.dtypes.get(name, ""), EPS["float64"])
        largest = np.abs(once[np.isfinite(once)]).max(initial=0)
        return once.size != again.size or bool(np.any(np.abs(again - once) > math.sqrt(unit) * largest))

    def _of_sums(self, size: Any, tolerance: Tolerance) -> Any:
        """An element that is small among the others has usually cancelled. Equal terms all round the same way."""
        relative = tolerance.relative
        operands = (self._subject.inputs[name] for name in self._subject.program.data)
        if tolerance.terms > SHORT_SUM and any(map(_repeats, [*operands, *self._subject.gradients.values()])):
            relative += tolerance.terms / 2 * tolerance.summing_unit
        return np.maximum(relative * np.maximum(size, np.median(size) / 4), tolerance.summing_unit * size.max())

    def _of_positions(self, size: Any, tolerance: Tolerance) -> Any:
        """A position along an axis, as resampling computes it, is rounded at the size of that axis's length."""
        arrays = [*self._subject.inputs.values(), *self._subject.values.values()]
        longest = max((length for each in arrays for length in each.shape), default=1)
        return 2 * longest * tolerance.summing_unit * size.max()

    def _of_inputs(self, wide: Run, name: str, tolerance: Tolerance, pairs: int) -> Any:
        """What rounding the inputs does to the exact answer: cancellation, poles and jumps alike."""
        exact, step = _answer(wide, name), tolerance.unit * _reach(tolerance)
        moved = np.zeros(exact.size)
        for seed in range(pairs):
            for sign in 1, -1:
                near = _answer(self._nudged(wide.program, seed, sign * step), name)
                if near.size != exact.size:
                    return np.full(exact.size, np.inf)  # a rounding decides whether there is an answer at all
                same = (near == exact) | (np.isnan(near) & np.isnan(exact))
                moved = np.maximum(moved, np.where(same, 0, np.abs(near - exact)))
        return MARGIN * np.where(np.isnan(moved), np.inf, moved)

    def _of_hidden_terms(self, wide: Run, name: str, size: Any, tolerance: Tolerance) -> Any:
        """Terms that no input shows, as the 1 in `1 - tanh(x)**2`. The noise of float64 along a line has their size."""
        references = [self._reference] if self._reference and self._reference.program.mode == "numpy" else []
        hidden = np.zeros(size.size)
        for run in [wide, *references]:
            coarse = self._noise_along(run.program, name, COARSE_STEP, size.size)  # for terms that change slowly
            coarse = np.where(coarse < 2.0**-28 * size, coarse, 0)  # more is that of a cast to float32
            fine = self._noise_along(run.program, name, LINE_STEP, size.size)
            hidden = np.maximum(hidden, np.maximum(fine, coarse) / EPS["float64"])
        natural = max(size.max(), self._largest_operand(), 1.0)
        hidden = np.where((hidden > 2 * size) & (hidden < MOST_HIDDEN * natural), hidden, 0)
        # A long sum has noise too, which is no reason to keep one in half precision.
        may_be_a_sum = hidden < math.sqrt(tolerance.terms) / 2 * size
        hidden = np.where(may_be_a_sum, np.minimum(hidden, 4 * size.max()), hidden)
        return _pooled((tolerance.roundings * tolerance.unit + tolerance.precision) * hidden, size, tolerance)

    def _of_tails(self, wide: Run, name: str, size: Any, tolerance: Tolerance) -> Any:
        """Where a function is flat even in float64, its terms have the size of its values near 0, or its operand's."""
        if tolerance.extreme:
            return 0.0
        nearer = np.zeros(size.size)
        for factor in TOWARDS_ZERO:
            answer = np.abs(_answer(self._run(wide.program, wide.program.data, _scale, factor), name))
            if answer.size == size.size:
                nearer = np.maximum(nearer, np.nan_to_num(answer))
        nearer = np.minimum(nearer, max(self._largest_operand(), 1.0))  # a pole is no tail
        nearer = np.maximum(nearer if tolerance.separately else nearer.max(), _usual_size(wide, name, tolerance))
        slack = np.where(size < TAIL * nearer, 16 * tolerance.summing_unit * nearer, 0)
        least = 2 * float(tolerance.limits.tiny)  # a tail leaves the range of float16 long before it is that flat
        return np.where((size < least) & (size < nearer / 256), np.maximum(slack, least), slack)

    def _of_constant_zeros(self, wide: Run, name: str, size: Any, tolerance: Tolerance) -> Any:
        """An answer that cancels to 0 whatever the operands are has terms that no move of them can show."""
        natural = max(self._largest_operand(), 1.0)
        if tolerance.separately or tolerance.extreme or size.max() > 2.0**-40 * natural:
            return 0.0
        is_constant = np.array_equal(_answer(self._nudged(wide.program, 0, OWN_STEP), name), _answer(wide, name))
        return WIDE_ROUNDINGS * tolerance.summing_unit * natural if is_constant else 0.0

    def _of_underflow(self, wide: Run, name: str, tolerance: Tolerance) -> Any:
        """In float16 a product of small values is 0. This is what the answer loses if those values are."""
        if tolerance.dtype != "float16" or tolerance.extreme:
            return 0.0
        exact = _answer(wide, name)
        flushed = _answer(self._run(wide.program, self._movable(), _flush, UNDERFLOWING), name)
        moved = np.abs(flushed - exact) if flushed.size == exact.size else np.zeros(exact.size)
        return MARGIN * np.where(np.isfinite(moved), moved, 0)

    def _of_small_gradients(self, name: str, size: Any, tolerance: Tolerance) -> Any:
        """What underflows on the way back in float16. A larger incoming gradient keeps it, as loss scaling does."""
        if tolerance.dtype != "float16" or is_result(name):
            return 0.0
        plain = self._subject.program.plain()
        usual, scaled = (_answer(self._run(plain, ["gradient"], _scale, each), name) / each for each in (1, LOSS_SCALE))
        if not usual.size == scaled.size == size.size:
            return 0.0
        lost = np.abs(usual - scaled)
        return 2 * MARGIN * np.where(np.isfinite(lost), lost, 0)

    def _of_hidden_jumps(self, wide: Run, name: str, size: Any, tolerance: Tolerance) -> Any:
        """A small value that is added to larger ones is rounded as they are, which may carry it over a jump."""
        if tolerance.separately or tolerance.extreme:
            return 0.0
        exact, moved = _answer(wide, name), np.zeros(size.size)
        for step in tolerance.unit, -tolerance.unit:
            near = _answer(self._run(wide.program, self._movable(), _shift, step * _reach(tolerance)), name)
            if near.size == exact.size:
                moved = np.maximum(moved, np.nan_to_num(np.abs(near - exact), posinf=0))
        return MARGIN * np.where(moved > math.sqrt(tolerance.unit) * 4 * size, moved, 0)

    def _of_own_dtype(self, wide: Run, name: str, size: Any, tolerance: Tolerance) -> Any:
        """The part of the error that comes and goes with the inputs' last bits. A fault stays as it is."""
        plain = self._subject.program.plain()
        if tolerance.extreme or wide.program.dtypes == plain.dtypes:
            return 0.0
        if self._moves_by_itself(self._executor.reference(plain), name):
            return 0.0
        errors, step = [], max(tolerance.unit * _reach(tolerance), OWN_STEP)
        for seed in range(OWN_RUNS):
            own, exact = (_answer(self._nudged(each, seed, step, held=True), name) for each in (plain, wide.program))
            if own.size != size.size or exact.size != size.size:
                return 0.0
            errors.append(own - exact)
        noise = np.abs(errors - np.mean(errors, axis=0)).max(axis=0)
        noise = np.where(np.isfinite(noise), noise, 0)
        longest = max((length for each in plain.operands.values() for length in each.shape), default=1)
        if tolerance.is_half and min(longest, tolerance.terms) > SHORT_SUM:  # a long sum in half precision is a fault
            of_a_sum = np.minimum(math.sqrt(tolerance.terms) * tolerance.unit * size, 8 * np.median(noise))
            noise = np.where(noise > of_a_sum, noise, 0)
        # Values on a lattice can all round one way in a sum. If so, the error goes when they are moved off it.
        is_gone = np.abs(np.mean(errors, axis=0)) < tolerance.relative * size / 4
        return np.maximum(
            _pooled(4 * noise, size, tolerance), is_gone * size * tolerance.terms / 2 * tolerance.summing_unit
        )

    def _run(self, program: Program, names: Iterable[str], change: Callable[[float, Any], Any], amount: float) -> Run:
        key = repr(program), tuple(names), change, amount
        if key not in self._runs:
            self._runs[key] = self._executor.run(program, dict.fromkeys(names, partial(change, amount)))
        return self._runs[key]

    def _nudged(self, program: Program, seed: int, step: float, *, held: bool = False) -> Run:
        """A run with each value moved by up to this share of itself. With `held`, to one that its own dtype holds."""
        key = repr(program), seed, step, held
        if key not in self._runs:
            operands = self._subject.program.operands
            own = {name: operands[name].dtype if held else "float64" for name in self._movable()}
            for result in [each for each in self._subject.results if self._subject.gradients][:1]:
                own["gradient"] = self._subject.dtypes.get(result, "float64") if held else "float64"
            moves: Moves = {
                name: partial(_nudge, 100 * seed + number, step, dtype)
                for number, (name, dtype) in enumerate(own.items())
            }
            self._runs[key] = self._executor.run(program, moves)
        return self._runs[key]

    def _movable(self) -> list[str]:
        """The operands that rounding can change. Labels, and small integers beside floats, are exact in any dtype."""
        data, inputs = self._subject.program.data, self._subject.inputs
        has_floats = any(each.dtype in dtypes.INEXACT for each in data.values())

        def is_exact(name: str) -> bool:
            if dtypes.rank(data[name].dtype) < 2:
                return has_floats and np.abs(inputs[name].astype("float64")).max(initial=0) <= 256
            is_formula = data[name].domain not in ("real", "positive")
            return is_formula and len(data) > 1 and bool(np.isin(inputs[name], (-1, 0, 1)).all())

        return [name for name in data if not is_exact(name)]

    def _largest_operand(self) -> float:
        sizes = (np.abs(self._subject.inputs[name].astype("complex128")) for name in self._subject.program.data)
        return max((float(each[np.isfinite(each)].max(initial=0)) for each in sizes), default=0.0)


def _reach(tolerance: Tolerance) -> float:
    """The roundings that a value may have gathered on its way."""
    return tolerance.roundings / 4


def _nudge(seed: int, step: float, dtype: str, values: Any) -> Any:
    random = np.random.RandomState(seed)

    def moved(part: Any) -> Any:
        shares = random.choice([-1, 1], part.shape) * random.uniform(0.5, 1, part.shape)
        return part.astype("float64") * (1 + step * shares)

    near = moved(values.real) + 1j * moved(values.imag) if values.dtype.kind == "c" else moved(values)
    if values.dtype.kind == "c" and dtype not in dtypes.COMPLEX:
        return np.asarray(near)
    if dtype == "bfloat16":
        return to_bfloat16(near * (1 + EPS[dtype] / 4))  # that alone would round towards 0
    if dtypes.rank(dtype) < 2:
        return values
    return np.asarray(near) if dtype == "float64" else np.asarray(near).astype(dtypes.in_numpy(dtype))


def _usual_size(run: Run, name: str, tolerance: Tolerance) -> Any:
    """The size that an answer has where nothing cancels: that of a small operand, or of the gradient that is sent."""
    count = run.values[name].size
    if is_result(name):
        sizes = [np.abs(run.inputs[each]).ravel() for each in run.program.data] if tolerance.separately else []
        return np.max([np.zeros(count), *(each * (each < 1) for each in sizes if each.size == count)], axis=0)
    sent = np.abs(end_to_end(list(run.gradients.values())))
    if tolerance.separately and sent.size == count:
        return sent
    results, operand = end_to_end([run.values[each] for each in run.gradients]), run.inputs[name[: -len(".grad")]]
    slope = min(1.0, np.median(np.abs(results)) / np.abs(operand).max())
    return np.nan_to_num(sent.max(initial=0) * slope * min(1, sent.size / count))


def _scale(factor: float, values: Any) -> Any:
    return np.asarray(values * factor)


def _flush(least: float, values: Any) -> Any:
    return np.where(np.abs(values) < least, 0, values)


def _shift(share: float, values: Any) -> Any:
    """By a share of the largest, up or down."""
    signs = np.where(spread(values.shape, 4) > 0.5, 1.0, -1.0)
    return np.asarray(values + share * signs * np.abs(values).max(initial=0).astype("float64"))


def _pooled(slack: Any, size: Any, tolerance: Tolerance) -> Any:
    """An element that cancels to 0 may do so exactly in every run that was tried. It gets the slack of the others."""
    if tolerance.separately:
        return slack
    of_cancelled = slack[size <= slack].max(initial=0)
    return np.where(size <= of_cancelled / 16, np.maximum(slack, of_cancelled), slack)


def _repeats(values: Any) -> bool:
    return bool(2 * len(np.unique(values)) <= values.size)


def _answer(run: Run, name: str) -> Any:
    return np.ravel(run.values.get(name, ())).astype("complex128")


def _first_of(run: Run, name: str) -> Any:
    """NumPy's lone answer is that of the first result."""
    return _answer(run, name if name in run.values or len(run.values) != 1 else next(iter(run.values)))
