"""Lists of numbers, and whether two of them differ by more than rounding."""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

Number = int | float | complex
Numbers = Sequence[Number]
USUAL_RTOL, HALF_RTOL = 1e-3, 3e-2
LEAST_ATOL = 1e-6  # where the right answer is all zeros


class Tolerance(NamedTuple):
    """How far a number may be from the right one, as NumPy's `allclose` takes it."""

    rtol: float
    atol: float

    def allows(self, seen: Number, right: Number) -> bool:
        if cmath.isnan(seen) or cmath.isnan(right):
            return cmath.isnan(seen) and cmath.isnan(right)
        if cmath.isinf(seen) or cmath.isinf(right):
            return seen == right
        return _size(seen - right) <= self.atol + self.rtol * _size(right)

    def misses(self, seen: Numbers, right: Numbers) -> tuple[int, ...]:
        """Return the positions of the numbers that are too far off. The lists are of one length."""
        return tuple(place for place, pair in enumerate(zip(seen, right, strict=True)) if not self.allows(*pair))


EXACT = Tolerance(0, 0)


def read(text: str) -> Number:
    """Return the number that Python prints as this text."""
    if text.lstrip("+-").isdigit():
        return int(text)
    return complex(text) if "j" in text else float(text)


def tolerance(seen: Numbers, right: Numbers, *, is_half: bool) -> Tolerance:
    """Return a tolerance that rounding is well within."""
    if all(isinstance(each, int) for each in (*seen, *right)):
        return EXACT
    rtol = HALF_RTOL if is_half else USUAL_RTOL
    largest = max((_size(each) for each in right if cmath.isfinite(each)), default=0)
    return Tolerance(rtol, float(f"{rtol * min(1, largest):.0e}") or LEAST_ATOL)


def _size(number: Number) -> float:
    """Return about its absolute value, which for a huge complex number would overflow."""
    return max(abs(number.real), abs(number.imag))
