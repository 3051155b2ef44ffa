"""Gradients by finite differences, in float64."""

from __future__ import annotations

from typing import Any, Iterator

import numpy as np

from .arrays import spread
from .claims import Claim
from .comparing import Comparison, Leeway, compare
from .execution import Executor, Run

STEP = 2.0**-12
TOLERANCE = 0.02
MOST_ELEMENTS = 400


def claims(executor: Executor, wide: Run, *, thorough: bool) -> Iterator[Claim]:
    """One direction is tried first. Only if that disagrees, or with `thorough`, is each element moved in turn."""
    for name in wide.call.needing_grad:
        got, values = wide.values.get(f"{name}.grad"), wide.call.operands[name].values
        if got is None or got.shape != values.shape or not 0 < got.size <= MOST_ELEMENTS:
            continue
        if not thorough:
            direction = 2 * spread(values.shape, 4) - 1
            slope = np.mean(_slopes(executor, wide, name, direction))
            if not abs(slope - (got * direction).sum()) > 1e-3 * max(1.0, np.abs(got).max()):
                continue
        units = np.eye(got.size).reshape(-1, *got.shape)
        left, right = np.transpose([_slopes(executor, wide, name, unit) for unit in units])
        want = (left + right) / 2
        if not (np.abs(left - right) <= TOLERANCE / 2 * max(0.1, np.abs(want).max())).all():
            continue  # a kink, a pole or noise: there is no one derivative to hold it to
        leeway = Leeway("float64", max(TOLERANCE, wide.call.operator.precision))
        comparison: Comparison = compare(got, want.reshape(got.shape), leeway, lambda: 0.0)
        yield Claim("differences", f"{name}.grad", comparison, wide)


def _slopes(executor: Executor, wide: Run, name: str, direction: Any) -> tuple[float, float]:
    def loss(run: Run) -> float:
        if (
            any(np.shape(run.values.get(each, [])) != wide.values[each].shape for each in wide.gradients)
            or not run.accepted
        ):
            return float("nan")
        return float(sum((run.values[each] * sent.values.conj()).real.sum() for each, sent in wide.gradients.items()))

    start = wide.call.operands[name].values.astype("float64")
    forward = wide.call.with_grads([])
    below, above = (
        loss(executor.run(forward.changed(name, values=np.asarray(start + step * direction)))) for step in (-STEP, STEP)
    )
    return (loss(wide) - below) / STEP, (above - loss(wide)) / STEP
