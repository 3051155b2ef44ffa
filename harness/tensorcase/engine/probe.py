"""Runs of one program on inputs that are moved a little. They are kept, so that its answers can share them."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import Any, Callable, Iterable

import numpy as np

from ..model import dtypes, masks
from ..model.arrays import spread, to_bfloat16
from ..model.program import Program
from ..model.thinning import MOST_COMPARED, thinned
from .executor import Executor, Moves, Run
from .tolerance import EPS

LINE = np.sin(np.arange(12.0) ** 2)  # irregular steps, so that no term is rounded alike at all of them
FINE_STEP = 2.0**-30  # changes the low bits of every float64 term, and little else
COARSE_STEP = 2.0**-19  # does the same for float32, and for terms that change slowly
FLOAT32_NOISE = 2.0**-36  # of a float64 answer: more than its own rounding gives
SMALL_INTEGER = 256  # which every dtype holds

Change = Callable[[float, Any], Any]  # of an amount and an operand's values


class Probe:
    """The runs near one run. An answer comes as a flat complex array, which is empty if its run lacks it."""

    def __init__(self, executor: Executor, subject: Run) -> None:
        self._executor, self.subject = executor, subject
        self._runs: dict[Any, Run] = {}

    @property
    def wide(self) -> Run:
        """The run of the same values in the widest dtype."""
        return self._executor.widened(self.subject.program)

    def changed(self, program: Program, name: str, change: Change, amount: float, operands: Iterable[str]) -> Any:
        """An answer after this change of the operands."""
        key = repr(program), change, amount, tuple(operands)
        if key not in self._runs:
            self._runs[key] = self._moved(program, dict.fromkeys(operands, partial(change, amount)))
        return answer(self._runs[key], name)

    def nudged(self, program: Program, name: str, seed: int, step: float, *, held: bool = False) -> Any:
        """An answer with each value moved by up to this share of itself; with `held`, to one that its dtype holds."""
        key = repr(program), seed, step, held
        if key not in self._runs:
            subject = self.subject
            own = {each: subject.program.operands[each].dtype for each in self.movable()}
            if subject.gradients:
                own["gradient"] = subject.dtypes[next(iter(subject.gradients))]
            moves = {
                each: partial(_nudge, 100 * seed + number, step, dtype if held else "float64")
                for number, (each, dtype) in enumerate(own.items())
            }
            self._runs[key] = self._moved(program, moves)
        return answer(self._runs[key], name)

    def _moved(self, program: Program, moves: Moves) -> Run:
        """A run with these moves. Only its answers are kept, since real operands are large."""
        return replace(self._executor.run(program, moves), inputs={}, gradients={})

    def noise(self, program: Program, name: str, step: float, count: int, *, of_zeros: bool = False) -> Any:
        """How far each element is, along a short line of inputs, from the parabola that fits it.

        A nudge cannot move a 0. With `of_zeros`, only the zeros move.
        """
        if of_zeros:
            answers = [self.changed(program, name, lift_zeros, step * each, self.movable()) for each in LINE]
        else:
            answers = [self.nudged(program, name, 0, step * each) for each in LINE]
        if any(each.size != count for each in answers):
            return np.zeros(count)
        changes, powers = np.array(answers) - answers[0], np.vander(LINE, 3)
        residuals = changes - powers @ (np.linalg.pinv(powers) @ changes)
        return np.nan_to_num(np.abs(residuals).max(axis=0))

    def rounds_to_float32(self, name: str) -> bool:
        """Whether the float64 answer has the noise of float32, as after a cast on the way."""
        exact = answer(self.wide, name)
        noise = self.noise(self.wide.program, name, COARSE_STEP, exact.size)
        return bool(noise.max(initial=0) > FLOAT32_NOISE * sizes(exact).max(initial=0))

    def moves_by_itself(self, program: Program, name: str) -> bool:
        """Whether it changes from run to run, by more than the order in which threads add up explains."""
        run = self._executor.reference(program)
        once, again = answer(run, name), self.changed(program, name, scale, 1, ())
        allowed = math.sqrt(EPS.get(run.dtypes.get(name, ""), EPS["float64"])) * sizes(once).max(initial=0)
        return once.size != again.size or bool(np.any(np.abs(again - once) > allowed))

    def numbers(self) -> list[str]:
        """The data operands, less a real additive mask, whose huge values stand for infinity and are never rounded."""
        data, inputs = self.subject.program.data, self.subject.inputs
        return [name for name in data if not (data[name].stored and len(data) > 1 and masks.is_a_mask(inputs[name]))]

    def movable(self) -> list[str]:
        """The operands that rounding can change. Labels, and small integers beside floats, are exact in any dtype."""
        data, inputs = self.subject.program.data, self.subject.inputs
        has_floats = any(each.dtype in dtypes.INEXACT for each in data.values())

        def is_exact(name: str) -> bool:
            if dtypes.rank(data[name].dtype) < 2:
                return has_floats and sizes(inputs[name]).max(initial=0) <= SMALL_INTEGER
            may_be_labels = data[name].stored is not None or data[name].domain not in ("real", "positive")
            return may_be_labels and len(data) > 1 and bool(np.isin(thinned(inputs[name]), (-1, 0, 1)).all())

        return [name for name in self.numbers() if not is_exact(name)]


def answer(run: Run, name: str) -> Any:
    """One answer of a run, as a flat complex array. NumPy's lone answer is that of the first result."""
    is_lone = run.program.mode == "numpy" and len(run.values) == 1
    return np.ravel(next(iter(run.values.values())) if is_lone else run.values.get(name, ())).astype("complex128")


def sizes(values: Any) -> Any:
    """Each element's magnitude, or 0 if it is not finite."""
    magnitudes = np.abs(np.ravel(values).astype("complex128"))
    return np.where(np.isfinite(magnitudes), magnitudes, 0)


def scale(factor: float, values: Any) -> Any:
    return np.asarray(values * factor)


def flush(least: float, values: Any) -> Any:
    return np.where(np.abs(values) < least, 0, values)


def lift_zeros(amount: float, values: Any) -> Any:
    return np.where(values == 0, amount, values)


def shift(share: float, values: Any) -> Any:
    """Move each element up or down by a share of the largest. A 0 stays, since adding it rounds nothing."""
    signs = np.where(spread(values.shape, 4) > 0.5, 1.0, -1.0) * (values != 0)
    return np.asarray(values + share * signs * sizes(values).max(initial=0))


def _nudge(seed: int, step: float, dtype: str, values: Any) -> Any:
    if dtypes.rank(dtype) < 2:
        return values
    random = np.random.RandomState(seed)

    def moved(part: Any) -> Any:
        count = min(part.size, MOST_COMPARED + 1)  # a prime. More would take longer to draw than the call takes
        shares = random.choice([-1, 1], count) * random.uniform(0.5, 1, count)
        return part * np.resize(1 + step * shares, part.shape).astype("float64")

    if values.dtype.kind == "c":
        near = np.asarray(moved(values.real) + 1j * moved(values.imag))
        # A value on an axis is turned off it, since a rounding decides its side of a branch cut.
        is_on_an_axis = (values.real == 0) | (values.imag == 0)
        near = np.where(is_on_an_axis, near * (1 + 1j * step * random.choice([-1, 1], values.shape)), near)
        return near.astype("complex64") if dtype == "complex64" else near
    if dtype == "bfloat16":
        return to_bfloat16(moved(values) * (1 + EPS[dtype] / 4))  # that alone would round towards 0
    return np.asarray(moved(values)).astype(dtypes.in_numpy(dtype))
