"""The last digits of a float64 gradient, which small steps cannot resolve.

Many operators are linear when an operand is scaled. A large step then gives that slope as exactly as the answer itself.
"""

from __future__ import annotations

from typing import Iterator

import numpy as np

from .claims import Claim, tolerance_of
from .executor import Executor, Run
from .finite_differences import MARGIN, PRECISION, Differences, end_to_end
from .tolerance import shown
from .transcript import literal

STEP = 0.25  # of the operand
MOST_ELEMENTS = 128  # of an operand, since a script spells its values out


def claims(executor: Executor, run: Run) -> Iterator[Claim]:
    """The claim about each gradient that is at most slightly off. A larger error is for finite differences to find."""
    if not run.gradients or any(run.dtypes[name] not in ("float64", "complex128") for name in run.gradients):
        return
    differences = Differences(executor, run, list(run.gradients))
    weights = end_to_end(list(run.gradients.values())).conj()
    results = end_to_end([run.values[name] for name in run.gradients])
    for name in run.program.needing_grad:
        target, values = f"{name}.grad", run.inputs[name]
        if np.shape(run.values.get(target, [])) != values.shape or not 0 < values.size <= MOST_ELEMENTS:
            continue
        terms = np.ravel(run.values[target] * values)
        slope = differences.careful({name: values}, STEP, with_noise=False).weighted(weights)
        size = max(np.linalg.norm(terms), np.linalg.norm(weights * results))
        allowed = tolerance_of(executor, run, target).relative * size + MARGIN * slope.uncertainty
        miss = abs(terms.sum() - slope.value)
        if max(miss, allowed) < PRECISION * np.linalg.norm(terms):
            yield _claim(run, name, slope.value, float(allowed), float(miss / size) if miss > 1.5 * allowed else None)


def _claim(run: Run, name: str, slope: float, allowed: float, error: float | None) -> Claim:
    target, values = f"{name}.grad", np.ravel(run.inputs[name])
    got = np.ravel(run.values[target]) @ values
    problem = f"times {name} sums to {shown(got, 17)}, but should sum to {slope:.17g}" if error else None

    def line(run: Run) -> str:
        total = f"np.ravel({run.readings[target]}) @ {literal(values)}"
        return f"np.testing.assert_allclose({total}, {slope!r}, rtol=0, atol={(1.1 if error else 2) * allowed:.2g})"

    return Claim(target, problem, run, line, error=error, slight=bool(error))
