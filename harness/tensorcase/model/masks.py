"""Additive masks among a program's own values, in which a very negative number stands for minus infinity."""

from __future__ import annotations

from typing import Any

import numpy as np

from .thinning import thinned

# Three sizes of such a number.
LEAST = 1e4  # from here on, it may be one
SWALLOWS_A_STEP = 2.0**24  # a step of finite differences is lost beside it
HUGE = 1e30  # it can be nothing else


def is_a_mask(values: Any) -> bool:
    """Whether an array holds only zeros and huge negative numbers."""
    values = thinned(values).real
    return bool(values.min(initial=0) <= -HUGE and ((values == 0) | (values <= -HUGE)).all())


def holds_a_mask(values: Any) -> bool:
    """Whether an array's very negative values are all the same, as a mask's are and overflowing ones are not."""
    masking = values[values.real <= -LEAST]
    return bool(masking.size and masking.min() == masking.max())


def has_a_masked_row(values: Any) -> bool:
    """Whether a whole row is one very negative number, beside rows that are not, as in an attention mask."""
    if values.dtype.kind != "f" or values.ndim < 2 or not values.size or not -np.inf < values.min() < -SWALLOWS_A_STEP:
        return False
    tops = values.max(-1)
    return bool((tops == values.min()).any() and (np.abs(tops) < SWALLOWS_A_STEP).any() and values.shape[-1] > 1)
