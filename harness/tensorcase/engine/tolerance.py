"""The tolerance: whether an answer is further from its reference than rounding can explain.

The unit is one rounding of the dtype, at the size of each element. Where that is not enough, the caller offers slack,
one kind at a time: what it has measured of the terms that the element is computed from.
"""

from __future__ import annotations

import math
from typing import Any, Iterable, NamedTuple

import numpy as np

from ..model import excuses

EPS = {"bfloat16": 2.0**-7, "float16": 2.0**-10, "float32": 2.0**-23, "float64": 2.0**-52}
EPS.update(complex64=EPS["float32"], complex128=EPS["float64"])
# The roundings by which one element may be off. Half precision is computed in float32 and rounded now and then.
# A wider dtype is rounded at every step, and its functions are approximations.
HALF_ROUNDINGS, WIDE_ROUNDINGS, EXACT_ROUNDINGS = 8, 64, 2
WHOLE_SHARE = 0.5  # of what each element is allowed, which all of them may reach in the root mean square
SCRIPT_MARGIN = 1.5  # by which a script's tolerance is missed, so that writing its numbers out cannot turn it
VANISHED = 1e-28  # a product that is this small has had parts outside the range of float32
ALIGNED = 0.9  # the cosine between an error and the answer, from which on the error is one of scale
CANCELLED = 16  # times an element, from which on its error is told as a share of its terms
LEAST_GROSS = 1e-3  # an error that is no slight one, in a dtype that holds more than six digits


def loosest(dtypes: Iterable[str]) -> str | None:
    """The inexact dtype with the fewest digits among these, if there is one."""
    return max((dtype for dtype in dtypes if dtype in EPS), key=EPS.__getitem__, default=None)


class Tolerance(NamedTuple):
    """What is known of an answer before anything is measured."""

    dtype: str | None  # the loosest that is involved; None if all are integers
    terms: int = 1  # the most values that may be summed into one element
    precision: float = 0.0  # a relative error that the operator has by design
    exact: bool = False  # values are only moved or selected, so at most a cast rounds them
    separately: bool = False  # each element is computed on its own
    extreme: bool = False  # the values reach the dtype's limits
    is_mostly_ordinary: bool = False  # though only through a few that are NaN or infinite
    truncates: bool = False
    tf32: bool = False  # a GPU may multiply float32 with the bits of float16
    nan_is_undefined: bool = False  # a NaN in the reference comes of infinities, for which any answer will do
    trusts_nonfinite: bool = True  # a NaN or an infinity in the reference is the right answer

    @property
    def unit(self) -> float:
        """The relative size of one rounding."""
        return max(EPS[self.dtype or "float64"], EPS["float16"] if self.tf32 else 0.0)

    @property
    def at_limits(self) -> bool:
        """Whether the finite values are so large or small that nothing can be learnt by moving them far."""
        return self.extreme and not self.is_mostly_ordinary

    @property
    def is_half(self) -> bool:
        return self.unit > EPS["float32"]

    @property
    def roundings(self) -> int:
        return EXACT_ROUNDINGS if self.exact else HALF_ROUNDINGS if self.is_half else WIDE_ROUNDINGS

    @property
    def summing_unit(self) -> float:
        """One rounding of a running sum, which is never kept in half precision."""
        return min(self.unit, EPS["float32"])

    @property
    def relative(self) -> float:
        """The share of its own size by which an element may be off. The roundings of a sum add up as a random walk."""
        return self.roundings * self.unit + 2 * math.sqrt(self.terms - 1) * self.summing_unit

    @property
    def limits(self) -> Any:
        return np.finfo("float32" if self.dtype == "bfloat16" else self.dtype or "float64")


class Slack(NamedTuple):
    """More error that rounding explains, for each element."""

    error: Any
    singular: Any = False  # where rounding decides the answer altogether, so that it need not even be finite
    scattered: bool = False  # it explains errors that go up and down, and none that scales the answer


class Comparison(NamedTuple):
    """A verdict on one answer, with the tolerances that a script needs to repeat it."""

    problem: str | None = None
    rtol: float = 0.0
    atol: float = 0.0
    element: int = 0  # the flat index of the worst one, or else of one that was judged
    element_atol: float = 0.0
    uniform: bool = True  # `atol` tells the right answer from this one, and not only `element_atol` does
    shapes: bool = False  # it is the shapes that differ
    excuse: str | None = None  # why some of the elements that differ were not judged
    error: float | None = None  # of the worst element, as a share of its size or of its terms'
    slight: bool = False  # a loss of a few digits, and no gross error


def compare(got: Any, want: Any, tolerance: Tolerance, slacks: Iterable[Slack] = ()) -> Comparison:
    """Judge `got`. The next of `slacks` is asked for only while it seems wrong, since measuring one costs runs."""
    if got.shape != want.shape:
        return Comparison(f"has shape {got.shape}, but should have {want.shape}", shapes=True)
    errors = _Errors(got.ravel(), want.ravel(), tolerance)
    if errors.are_too_large():
        for slack in slacks:
            errors.allow(slack)
            if not errors.are_too_large():
                break
    return errors.conclusion()


class _Errors:
    """The error of each element, beside what it is allowed."""

    def __init__(self, got: Any, want: Any, tolerance: Tolerance) -> None:
        self._got, self._want, self._tolerance = got, want, tolerance
        self._is_integer = got.dtype.kind in "biu"
        self._rtol = 0.0 if self._is_integer else tolerance.relative
        is_complex = "c" in (got.dtype.kind, want.dtype.kind)
        carrier = np.complex128 if is_complex else np.longdouble if tolerance.extreme else np.float64
        ours, theirs = got.astype(carrier), want.astype(carrier)
        self._right, self._difference = theirs, ours - theirs
        self._size, self._error = np.abs(theirs), np.abs(self._difference)
        self._excuse: str | None = None
        self._judged = np.ones(got.shape, bool)
        self._singular: Any = False
        if self._is_integer or not self._error.max(initial=0) < np.inf:
            self._set_aside_limits(ours, theirs)
        self._allowed = self._allowed_of_integers() if self._is_integer else self._allowed_of_floats()

    def _set_aside_limits(self, ours: Any, theirs: Any) -> None:
        """Leave out the elements whose right answer does not fit the dtype, or that have none."""
        tolerance, size = self._tolerance, self._size
        same = (ours == theirs) | ((ours != ours) & (theirs != theirs))
        self._error = np.where(same, 0, np.where(np.isfinite(self._error), self._error, np.inf))
        if not (tolerance.trusts_nonfinite or tolerance.extreme):
            self._set_aside(~np.isfinite(theirs), excuses.UNDEFINED)
        if tolerance.nan_is_undefined:
            self._set_aside(theirs != theirs, excuses.UNDEFINED)
        if self._got.dtype.kind in "iu":
            limits = np.iinfo(self._got.dtype)
            fits = (theirs.real >= limits.min) & (theirs.real <= limits.max)
            self._set_aside(~(fits & (tolerance.extreme | (size < 2.0**53))), excuses.OVERFLOW)
        elif not self._is_integer:
            top = float(np.finfo("float16").max if self._got.dtype == "float16" else tolerance.limits.max)
            self._set_aside(np.isfinite(size) & (size > top), excuses.OVERFLOW)
            if not tolerance.extreme:
                self._set_aside_overflows(ours, theirs, top)
            elif self._got.dtype.kind == "c":
                has_lost_a_part = tolerance.is_mostly_ordinary & np.isnan(ours)  # of an infinity on the real axis
                self._set_aside(~np.isfinite(theirs) & ~has_lost_a_part, excuses.OVERFLOW)
        self._size = np.where(np.isfinite(size) & self._judged, size, 0)

    def _set_aside_overflows(self, ours: Any, theirs: Any, top: float) -> None:
        """Near the top of the range, what is computed on the way may overflow, and spread through sums."""
        high = (self._size > top**0.75) | (np.isfinite(ours) & (np.abs(ours) > top**0.75) & ~np.isfinite(theirs))
        has_vanished = (self._size > 0) & (self._size < VANISHED)
        near = high if self._tolerance.separately else high.any() | has_vanished
        self._set_aside(
            near & np.isinf(self._error) & ~(np.isinf(theirs) & (np.abs(ours) < top**0.5)), excuses.OVERFLOW
        )
        self._set_aside(~np.isfinite(ours) & ~np.isfinite(theirs), excuses.UNDEFINED)

    def _set_aside(self, where: Any, excuse: str) -> None:
        where = where & (self._error > 0)
        if where.any():
            self._excuse = self._excuse or excuse
            self._judged = self._judged & ~where
            self._error = np.where(where, 0, self._error)

    def _allowed_of_floats(self) -> Any:
        """What each float may be off by.

        Below the smallest normal number, a processor may flush to zero. That of float16 is too large for it.
        """
        tolerance = self._tolerance
        least = 2 * float(tolerance.limits.tiny)
        if tolerance.dtype == "float16" or self._got.dtype == "float16":
            least = 2 * float(np.finfo("float16").tiny) * (1 if tolerance.extreme else self._rtol)
        by_design = 2 * tolerance.precision * (self._size if tolerance.at_limits else self._size.max(initial=0))
        return np.maximum(self._rtol * self._size + by_design, least)

    def _allowed_of_integers(self) -> Any:
        tolerance, reference = self._tolerance, self._want.dtype
        own = 8 * float(np.finfo(reference).eps) if reference.kind == "f" else 0.0  # the reference's own rounding
        if tolerance.truncates:
            passes = 1 if tolerance.separately else 2  # each drops a fraction
            return passes - 0.001 + own * self._size
        return self._size * 0 if tolerance.extreme else own * (self._size + 16)

    def _follows_the_answer(self) -> bool:
        finite = np.isfinite(self._difference)
        difference, right = self._difference[finite], self._right[finite]
        return bool(abs(np.vdot(difference, right)) > ALIGNED * np.linalg.norm(difference) * np.linalg.norm(right))

    def allow(self, slack: Slack) -> None:
        if slack.scattered and self._follows_the_answer():
            return
        self._singular = self._singular | slack.singular
        self._allowed = np.maximum(self._allowed, np.where(np.isfinite(slack.error), slack.error, 0))
        beyond = np.where(np.isfinite(slack.error), np.isinf(self._error), self._error > self._allowed)
        self._set_aside(beyond & (slack.singular | ~np.isfinite(slack.error)), excuses.ILL_CONDITIONED)

    def _shares(self) -> Any:
        return np.where(self._error > 0, self._error / self._allowed, 0)

    def are_too_large(self) -> bool:
        """Whether one element is wrong, or the whole is, though each element alone could pass."""
        if not self._error.any():
            return False
        shares = self._shares()
        if shares.max() > 1:
            return True
        return not self._is_integer and shares @ shares > WHOLE_SHARE**2 * np.count_nonzero(self._judged)

    def conclusion(self) -> Comparison:
        return self._rejection() if self.are_too_large() else self._acceptance()

    def _acceptance(self) -> Comparison:
        """The verdict on an answer that is allowed. If it needed slack as large as itself, nothing has been shown."""
        excuse = self._excuse
        if np.any(self._singular) and np.any(self._singular & (self._error > self._size / 4)):
            excuse = excuse or excuses.ILL_CONDITIONED
        atol = float(self._allowed.max(initial=0))
        element = int(np.argmax(self._judged)) if self._got.size else 0
        uniform = bool(self._judged.all())
        return Comparison(
            rtol=self._rtol, atol=atol, element=element, element_atol=atol, uniform=uniform, excuse=excuse
        )

    def _rejection(self) -> Comparison:
        shares = self._shares()
        worst = int(np.argmax(shares))
        narrowing = 1.0 if self._is_integer else min(1.0, float(shares[worst]) / SCRIPT_MARGIN)
        rtol = narrowing * self._rtol
        atols = narrowing * np.maximum(self._allowed - self._rtol * self._size, 0)
        atol = float(atols.max())
        fails_anyway = self._error[worst] > 1.1 * (atol + rtol * self._size[worst])
        error, slight = self._distance(worst)
        digits = 6 if error is None or error > 1e-4 else min(17, 3 - math.floor(math.log10(error)))
        problem = f"holds {shown(self._got[worst], digits)}, but should hold {shown(self._want[worst], digits)}"
        uniform = bool(fails_anyway and self._judged.all())
        return Comparison(
            problem,
            rtol=rtol,
            atol=atol,
            element=worst,
            element_atol=float(atols[worst]),
            uniform=uniform,
            error=error,
            slight=slight,
        )

    def _distance(self, worst: int) -> tuple[float | None, bool]:
        """How far off that element is, and whether every element is only slightly so, beside its size or its terms'."""
        error = float(self._error[worst] / self._size[worst]) if self._size[worst] else math.inf
        if self._is_integer:
            return error if math.isfinite(error) else None, False
        terms = self._size if self._tolerance.precision else np.maximum(self._size, self._allowed / self._rtol)
        terms = np.where(self._size > self._allowed, np.minimum(terms, self._size.max()), terms)
        terms = np.where(terms > CANCELLED * self._size, terms, self._size)
        slight = bool((self._error <= slight_below(self._tolerance.unit) * terms).all())
        if slight:
            error = float(self._error[worst] / terms[worst])
        return error if math.isfinite(error) else None, slight


def slight_below(unit: float) -> float:
    """The relative error up to which half of a dtype's digits, or three, are still right."""
    return max(math.sqrt(unit), LEAST_GROSS)


def shown(number: Any, digits: int = 6) -> str:
    """A number as a message shows it."""
    if number.dtype.kind in "fc" and not (number.dtype.kind == "f" and 0 < abs(number) < 2.0**64 and number % 1 == 0):
        return f"{complex(number) if number.dtype.kind == 'c' else float(number):.{digits}g}"
    return str(bool(number) if number.dtype == bool else int(number))
