"""The kinds of values that an operand may hold, other than the usual distinct ones. values.py has their formulas."""

from __future__ import annotations

from typing import NamedTuple

from . import cause
from .cause import Condition


class ValueKind(NamedTuple):
    """One kind of values."""

    words: str  # as in "x holds tiny values"
    condition: Condition  # which a finding gets, if it needs them


KINDS = {
    "negative": ValueKind("negative values", cause.VALUES),
    "zeros": ValueKind("zeros and whole numbers", cause.ZEROS),
    "halves": ValueKind("values that end in .5", cause.ZEROS),
    "equal": ValueKind("equal values", cause.ZEROS),
    "fine": ValueKind("values that float32 cannot hold", cause.VALUES),
    "tiny": ValueKind("tiny values", cause.SCALE),
    "hundreds": ValueKind("values far from 0", cause.SCALE),
    "shifted": ValueKind("values with a large mean and a small spread", cause.SCALE),
    "axes": ValueKind("purely real or imaginary values", cause.ZEROS),
    "rotated": ValueKind("values with an imaginary part", cause.VALUES),
    "large": ValueKind("large values", cause.VALUES),
    "edges": ValueKind("its dtype's limits", cause.VALUES),
    "magnitudes": ValueKind("very large or very small values", cause.VALUES),
    "brink": ValueKind("values whose exponential is near its dtype's limit", cause.VALUES),
    "outside": ValueKind("values at or past the ends of its domain", cause.VALUES),
    "nonfinite": ValueKind("NaN or infinity", cause.VALUES),
    "nan": ValueKind("a NaN", cause.NONFINITE),
    "infinite": ValueKind("an infinity", cause.NONFINITE),
}

SMOOTH = frozenset(["negative", "fine", "rotated"])  # they avoid ties and kinks, as the usual ones do
KINKED = frozenset(["zeros", "equal"])
ACROSS_THE_RANGE = ("magnitudes", "brink")
SOME_NONFINITE = ("nan", "infinite", "outside")  # most elements are ordinary, and some answers are not finite
EXTREME = ("large", "edges", "nonfinite", *ACROSS_THE_RANGE, *SOME_NONFINITE)
