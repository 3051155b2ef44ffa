"""The part of a large answer that is compared, where comparing all of it would cost more than the call did."""

from __future__ import annotations

import math
from typing import Any

MOST_COMPARED = 1 << 16  # elements


def thinned(values: Any) -> Any:
    """Return an array as it is if it is small, and otherwise evenly spread elements of it, up to the last.

    The step shares no factor with any axis's length, so it keeps to no row or column.
    """
    if values.size <= MOST_COMPARED:
        return values
    step = values.size // MOST_COMPARED + 1
    while math.gcd(step, values.size) > 1:
        step += 1
    flat = values.reshape(-1) if values.flags.c_contiguous else values.flat
    return flat[(values.size - 1) % step :: step].copy()
