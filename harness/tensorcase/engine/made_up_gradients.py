"""Gradients that are made up on purpose, as a straight-through estimator's is."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..model.arrays import spread
from .executor import Executor, Run
from .finite_differences import (
    STEPS,
    STEPS_IN_FLOAT32,
    moved_by,
    step_sizes,
)

NEAR_A_WHOLE_SLOPE = 0.1


def is_handed_on(executor: Executor, run: Run, name: str) -> bool:
    """Whether a gradient goes straight through a call whose slopes are 0 or 1, as a clamp has."""
    result = _result_handed_on(run, name)
    if result and run.program.incoming:  # a real gradient may be 0 just where a mask would have changed it
        result = _result_handed_on(executor.run(run.program._replace(incoming=None)), name)
    if result is None:
        return False
    gradient = run.values[f"{name}.grad"]
    change = STEPS_IN_FLOAT32[0] * step_sizes(run.inputs[name]) * np.where(spread((gradient.size,), 4) > 0.5, 1, -1)
    moved = executor.run(run.program.with_grads([]), {name: partial(moved_by, change)}).values.get(result)
    if moved is None or moved.shape != gradient.shape:
        return True
    slopes = (moved - run.values[result]).real.ravel() / change
    return not np.median(np.minimum(np.abs(slopes), np.abs(slopes - 1))) > NEAR_A_WHOLE_SLOPE


def _result_handed_on(run: Run, name: str) -> str | None:
    """The result whose incoming gradient is this operand's gradient, if there is one."""
    gradient = run.values.get(f"{name}.grad", ())
    return next((key for key, sent in run.gradients.items() if np.array_equal(gradient, sent)), None)


def is_surrogate(executor: Executor, wide: Run, name: str) -> bool:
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
