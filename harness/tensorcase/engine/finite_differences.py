"""Derivatives by finite differences in float64, each with its uncertainty."""

from __future__ import annotations

from functools import partial
from typing import Any, Mapping, NamedTuple, Sequence

import numpy as np

from ..model import masks, modes
from ..model.thinning import thinned
from .executor import Executor, Run

PRECISION = 1e-5  # of a derivative's own scale, which the differences of a smooth function reach with ease
MARGIN = 4  # times its uncertainty, by which an estimate may be off
NOISE = 16  # roundings in an answer
FLOAT32_NOISE = 2.0**-22  # of an answer
# As shares of each element.
STEPS = 2.0**-13, 2.0**-10.3, 2.0**-8, 2.0**-6.4
FINEST_STEP = 2.0**-22
STEPS_IN_FLOAT32 = 2.0**-9, 2.0**-8.1, 2.0**-7.3, 2.0**-6.4  # for a call that rounds to it on the way


class Estimate(NamedTuple):
    """A derivative, and how far it may be off."""

    value: Any
    uncertainty: Any  # from kinks, curvature and noise. It is NaN if a step left the function's domain

    def weighted(self, weights: Any) -> Estimate:
        """The estimate of a weighted sum of the elements. Their errors may be independent, or all have one sign."""
        spread = np.abs(weights * self.uncertainty)
        together = abs((weights * self.uncertainty).real.sum())
        return Estimate(float((weights * self.value).real.sum()), float(np.linalg.norm(spread) + together))


class Differences:
    """The finite differences of some results of a run, which are laid end to end in one vector."""

    def __init__(self, executor: Executor, run: Run, results: Sequence[str], *, in_float32: bool = False) -> None:
        """With `in_float32`, the call is known to round to float32 on its way."""
        self._executor, self._shapes = executor, {name: run.values[name].shape for name in results}
        self._forward = run.program if modes.EVERY[run.program.mode].derives else run.program.with_grads([])
        self._here = self._vector(run)
        coarsest = max(float(np.finfo(run.values[name].dtype).eps) for name in results)
        relative = max(NOISE * coarsest, FLOAT32_NOISE if in_float32 else 0)
        self._noise = relative * np.where(np.isfinite(self._here), np.abs(self._here), 0)

    def quick(self, direction: Mapping[str, np.ndarray], step: float) -> Estimate:
        """An estimate from two runs. Its uncertainty is only the noise, so it can clear a derivative but blame none."""
        after, before = (self._change(direction, each) for each in (step, -step))
        return Estimate((after - before) / (2 * step), self._noise_between(after, before) / step)

    def careful(self, direction: Mapping[str, np.ndarray], step: float, *, with_noise: bool = True) -> Estimate:
        """An estimate from four runs. A smooth function has one slope and curvature at both distances."""
        after, before, far_after, far_before = (self._change(direction, each * step) for each in (1, -1, 2, -2))
        near, far = (after - before) / (2 * step), (far_after - far_before) / (4 * step)
        kink = (4 * (after + before) - (far_after + far_before)) / (2 * step)
        noise = self._noise_between(far_after, far_before) / step if with_noise else 0
        return Estimate(near + (near - far) / 3, np.abs(near - far) + np.abs(kink) + noise)

    def _noise_between(self, after: Any, before: Any) -> Any:
        """The noise of each element that has changed. One that stays, while others change, has none."""
        changed = after != before
        return self._noise * changed if changed.any() else self._noise

    def _change(self, direction: Mapping[str, np.ndarray], step: float) -> Any:
        """How each element changes with this step. They are kept apart, so that a huge one swallows no other."""
        moves = {name: partial(moved_by, step * each) for name, each in direction.items()}
        run = self._executor.run(self._forward, moves)
        if not run.accepted or any(np.shape(run.values.get(name, [])) != shape for name, shape in self._shapes.items()):
            return np.full(self._here.shape, np.nan)
        return np.where(np.isfinite(self._here), self._vector(run) - self._here, 0)

    def _vector(self, run: Run) -> Any:
        return end_to_end([run.values[name] for name in self._shapes])


def end_to_end(arrays: Sequence[Any]) -> Any:
    vector = np.concatenate([np.ravel(each) for each in arrays])
    return vector.astype(np.result_type(vector, "float64"))


def moved_by(change: Any, values: Any) -> Any:
    return (values.reshape(-1) + change.reshape(-1)).reshape(values.shape)


def feels_a_step(run: Run) -> bool:
    """Whether no parameter, and no masked row, is so large that rounding swallows a step."""
    numbers = [each for each in run.program.parameters.values() if isinstance(each, (int, float))]
    is_masked = any(map(masks.has_a_masked_row, run.inputs.values()))
    return not is_masked and all(abs(each) < masks.SWALLOWS_A_STEP or np.isinf(each) for each in numbers)


def step_sizes(values: Any) -> Any:
    """What each element's step is a share of: itself, unless it is tiny among the others."""
    sizes = np.abs(values).astype("float64").ravel()
    sizes = np.where(np.isfinite(sizes), sizes, 0)
    return np.maximum(sizes, (np.median(thinned(sizes)) or _of_mostly_zeros(sizes)) / 16)


def _of_mostly_zeros(sizes: Any) -> float:
    """The size that stands for an operand which is mostly 0. Its others may be a mask's, which stand for infinity."""
    return float(sizes[sizes < masks.LEAST].max(initial=0)) or 1.0
