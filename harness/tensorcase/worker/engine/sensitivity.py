"""How far rounding alone can move a program's answers. It is measured only once they differ from their reference."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from . import dtypes
from .comparing import ROUNDING, SENSITIVITY_FACTOR
from .executor import Executor, Run

REACH = 4  # roundings, which an intermediate result may have gathered by the time that it meets a jump
TRIALS = ((1, 1), (-1, 1), (None, 1), (None, 1), (1, REACH), (-1, REACH))  # a sign or random ones, and how far
NOISE_FACTOR = 4


class Sensitivity:
    def __init__(self, executor: Executor, subject: Run, dtype: str | None) -> None:
        self._executor, self._program = executor, subject.program
        self._by_itself = subject.program.extreme or "elementwise" in subject.spelling.traits
        self._step = ROUNDING[dtype or "float64"][1]
        self._wide: list[tuple[Run, int]] = []
        self._own: list[Run] = []

    def of(self, name: str, size: int) -> Any:
        if not self._wide:
            self._measure()
        return np.maximum(self._conditioning(name, size), self._noise(name, size) * NOISE_FACTOR / SENSITIVITY_FACTOR)

    def _conditioning(self, name: str, size: int) -> Any:
        """What the inputs' rounding does to the exact answer: cancellation, poles and kinks alike."""
        first, *rest = (_answer(run, name) for run, _ in self._wide)
        if first.size != size or not rest:
            return np.zeros(size)  # there is no wider kernel to ask, or no operand that rounds
        if any(answer.size != size for answer in rest):
            return np.full(size, np.inf)  # a rounding decides whether there is an answer at all
        reaches = (reach for _, reach in self._wide[1:])
        moves = [np.where(each == first, 0, np.abs(each - first)) / reach for each, reach in zip(rest, reaches)]
        return np.where(np.isfinite(first), np.max(moves, axis=0), 0)

    def _noise(self, name: str, size: int) -> Any:
        """What the rounding on the way does, in the program's own dtypes. It shows where the exact answer is flat."""
        answers = [_answer(run, name) for run in self._own]
        if not answers or any(each.size != size for each in answers) or (answers[0] != answers[1]).any():
            return np.zeros(size)  # an answer that moves by itself is no rounding's doing
        moves = np.abs(np.array(answers[2:]) - answers[0])
        return np.where(np.isfinite(moves), moves, 0).max(axis=0)

    def _measure(self) -> None:
        self._random = np.random.RandomState(0)  # only now: seeding it costs a tenth of a check
        run, base = self._executor.run, self._executor.widened(self._program)
        self._wide = [(base, 1)]
        for name in [*base.program.data, *(["gradient"] if base.gradients else [])]:
            for sign, reach in TRIALS:
                nudge = partial(self._nudge, sign, reach, self._by_itself)
                self._wide.append((run(base.program, {name: nudge}), reach))
        if self._program.dtypes <= set(dtypes.INEXACT) and len(self._program.dtypes) == 1 and not self._program.kinds:
            plain = self._program.plain()
            moves = dict.fromkeys(plain.data, partial(self._nudge, None, REACH, True))
            self._own = [run(plain), run(plain), *(run(plain, moves) for _ in range(4))]

    def _nudge(self, sign: int | None, reach: int, by_itself: bool, values: Any) -> Any:
        """Inside a sum, a small element is rounded along with the largest, and not by itself."""
        wide = values.astype(np.result_type(values.dtype, "float64"))
        signs = self._random.uniform(-1, 1, values.shape) if sign is None else sign
        return np.asarray(wide + reach * self._step * signs * (wide if by_itself else np.abs(wide).max(initial=0)))


def _answer(run: Run, name: str) -> Any:
    return np.ravel(run.values.get(name, ())).astype("complex128")
