"""The little that is told of an operand's values: enough to make up others that the call will take."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...model import masks
from ...model.recorded_call import ValueSummary
from ...model.thinning import thinned

MOST_COLUMNS = 5  # of a table whose columns mean different things, as those of boxes and lengths do
MOST_SAMPLED = 4096


def of(values: Any) -> ValueSummary | None:
    """Summarise an operand's values. It is None if they could not be read, or are no real numbers."""
    if values is None or values.dtype.kind not in "biuf" or not values.size:
        return None
    if values.dtype == bool:
        return ValueSummary(true_count=int(values.sum()))
    if values.dtype.kind == "f" and not (values.ndim == 2 and values.shape[1] <= MOST_COLUMNS):
        values = thinned(values)
    is_table = values.ndim == 2 and 1 < values.shape[1] <= MOST_COLUMNS
    return _range(values)._replace(columns=[_range(column) for column in values.T] if is_table else ())


def _range(values: Any) -> ValueSummary:
    """Summarise values as a whole, leaving out those that stand for infinity."""
    flat = values.ravel()
    if flat.dtype.kind == "f":
        flat = flat[np.isfinite(flat)].astype("float64")
        if flat.size and flat.min() <= -masks.LEAST:
            flat = flat[np.abs(flat) < masks.LEAST]
        flat = np.clip(flat, -1e30, 1e30) if flat.size else np.zeros(1)
    step = flat.size // MOST_SAMPLED | 1  # odd, so that it does not keep to one column
    sample = flat[::step].astype("float64")
    return ValueSummary(
        low=flat.min().item(),
        high=flat.max().item(),
        typical=float(np.abs(sample).mean()),
        whole=bool((sample % 1 == 0).all()),
        sorted=values.ndim == 1 and flat.size > 1 and bool((flat[1:] >= flat[:-1]).all() and flat[-1] > flat[0]),
    )
