"""Whether two sides' arrays are the same but for rounding, and how they differ if not.

An element may be off by some roundings at its own size plus the array's usual size. Where that is not enough, the
caller measures what rounding does to this very answer.
"""

from __future__ import annotations

import ctypes
import itertools
import math
from typing import Any, Callable, Hashable, Iterator, NamedTuple, Sequence

import numpy as np

from ....engine.tolerance import EPS, Tolerance, loosest, shown
from ....model import masks
from ....model.partings import Gap
from .nodes import Order

SAME_CODE, OTHER_CODE, HALF = 32, 256, 4  # the roundings that are allowed
NOISE_MARGIN = 32  # times what one rounding of the operands is seen to do
SAMPLED = 128  # elements that tell an array's usual size
SMALL = 1 << 14  # bytes
MOST_PERMUTED_AXES = 5
REPEATS = 16  # with other roundings, if one has not explained an answer. It breaks only some of the ties
TIES_FOR_A_MISS = 100
MOST_FLOORS = 50_000

_memcmp = ctypes.CDLL(None).memcmp
_memcmp.argtypes = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t


class Verdict(NamedTuple):
    """What came of comparing two arrays."""

    level: float = 0.0  # the largest difference, as a share of the largest element
    is_identical: bool = False
    gap: Gap | None = None  # None if they agree
    element: Sequence[int] = ()
    is_excused: bool = False  # they are further apart than usual, but rounding can do that here

    @property
    def rounding(self) -> float:
        """The level to plot. A gradient that should be 0, and is all rounding, would look like a difference."""
        return min(self.level, EPS["float32"]) if self.is_excused else self.level


IDENTICAL = Verdict(is_identical=True)


class Allowance(NamedTuple):
    """What rounding may do to an answer."""

    unit: float  # 0 for integers
    roundings: int
    terms: int = 1  # the most that are summed into an element

    @staticmethod
    def of(*dtypes: str, is_same_code: bool, terms: int = 1, tf32: bool = False) -> Allowance:
        if not all(each in EPS for each in dtypes):
            return Allowance(0.0, 0)
        tolerance = Tolerance(loosest(dtypes), tf32=tf32 and "float32" in dtypes)
        return Allowance(
            tolerance.unit, HALF if tolerance.is_half else SAME_CODE if is_same_code else OTHER_CODE, terms
        )

    @property
    def relative(self) -> float:
        return self.roundings * self.unit

    @property
    def with_sums(self) -> float:
        return self.relative + 2 * math.sqrt(self.terms - 1) * min(self.unit, EPS["float32"])


def count(shape: Sequence[int]) -> int:
    """Return the number of elements of a shape."""
    total = 1
    for size in shape:
        total *= size
    return total


def fit(shape: Sequence[int], other: Sequence[int]) -> bool:
    """Whether two shapes are the same but for axes of size 1."""
    return [size for size in shape if size != 1] == [size for size in other if size != 1]


def are_identical(ours: Any, theirs: Any) -> bool:
    """Whether two arrays of one shape have the same bits. Large ones that are laid out differently are said not to."""
    if ours.dtype != theirs.dtype:
        return False
    if ours.nbytes <= SMALL:
        return bool(ours.tobytes() == theirs.tobytes())
    is_laid_out_alike = ours.strides == theirs.strides or (ours.flags.c_contiguous and theirs.flags.c_contiguous)
    is_dense = ours.flags.forc or max(size * stride for size, stride in zip(ours.shape, ours.strides)) == ours.nbytes
    return is_laid_out_alike and is_dense and not _memcmp(ours.ctypes.data, theirs.ctypes.data, ours.nbytes)


def sizes(array: Any) -> tuple[float, float]:
    """Return the usual size of an array's elements and about the largest, leaving out zeros and a mask's values."""
    for sample in array.flat[:: array.size // SAMPLED | 1], array:
        found = np.abs(sample[sample != 0])
        found.sort()
        found = found[: found.searchsorted(masks.LEAST) or found.searchsorted(np.inf)]
        if found.size and not (found[0] >= masks.LEAST and masks.holds_a_mask(sample)):
            return float(found[found.size // 2]), float(found[-1])
    return 0.0, 0.0


def length(array: Any) -> float:
    """Return the Euclidean length of an array's finite elements, which is the same in any order of its axes."""
    flat = np.abs(array.ravel(order="K")).astype("float64")
    flat = np.where(flat < masks.HUGE, flat, 0)
    return math.sqrt(np.square(flat, out=flat).sum())  # a dot product would wake NumPy's threads


def unmasked(array: Any) -> Any:
    """Return an array with minus infinity for each very negative number, as which a mask may be written either way."""
    is_masked = array.dtype.kind == "f" and array.size and array.min() <= -masks.LEAST / 2
    return np.where(array <= -masks.LEAST / 2, -np.inf, array).astype(array.dtype) if is_masked else array


def _errors(ours: Any, theirs: Any) -> Any:
    """Return each element's distance. Between two that are equal or both NaN it is 0, and beside a NaN infinite."""
    carrier = np.result_type(ours.dtype, theirs.dtype, np.float32)
    errors = np.asarray(np.subtract(ours, theirs, dtype=carrier))
    errors = np.asarray(np.abs(errors)) if carrier.kind == "c" else np.abs(errors, out=errors)
    if not errors.max(initial=0) < np.inf:
        is_same = (ours == theirs) | ((ours != ours) & (theirs != theirs))
        errors = np.where(is_same, 0, np.where(errors < np.inf, errors, np.inf))
    return errors


def _finite_size(array: Any) -> Any:
    size = np.abs(array).astype("float64" if array.dtype.itemsize > 4 else "float32")
    return np.where(size < np.inf, size, 0)


def distance(ours: Any, theirs: Any) -> float:
    """Return the largest difference of an element, as a share of its size plus the usual size."""
    if are_identical(ours, theirs):
        return 0.0
    errors = _errors(ours, theirs)
    return float(np.where(errors > 0, errors / (_finite_size(theirs) + sizes(theirs)[0]), 0).max(initial=0))


def arrangements(theirs: Any, shape: Sequence[int], *, may_permute: bool) -> Iterator[tuple[Order, Any]]:
    """Yield the first side's array in this shape: as it is, and then with its axes in each other order that fits."""
    shape = tuple(shape)
    if theirs.size == count(shape):
        yield (), theirs.reshape(shape)
    if may_permute and theirs.ndim == len(shape) <= MOST_PERMUTED_AXES:
        for order in list(itertools.permutations(range(theirs.ndim)))[1:]:
            if tuple(theirs.shape[axis] for axis in order) == shape:
                yield order, theirs.transpose(order)


def arranged(theirs: Any, shape: Sequence[int], order: Order) -> Any:
    """Return the first side's array in an arrangement that was found before, or None if it does not fit."""
    if theirs is None or theirs.size != count(shape):
        return None
    return theirs.transpose(order) if order else theirs.reshape(shape)


def closest(ours: Any, theirs: Any, enough: float, *, may_permute: bool) -> tuple[float, Order, Any]:
    """Return the distance of the nearest arrangement, with its order and its array. The first near enough will do.

    If none is near, it is the first that has the right shape without being reshaped. The array is None if none fits.
    """
    found = []
    for order, array in arrangements(theirs, ours.shape, may_permute=may_permute):
        found.append((distance(ours, array), order, array))
        if found[-1][0] <= enough:
            return found[-1]
    fitting = [each for each in found if each[1] or theirs.shape == ours.shape]
    best = min(found, key=lambda each: each[0], default=(math.inf, (), None))
    return fitting[0] if fitting and best[0] > 0.1 else best


class Judge:
    """The judge of pairs of arrays. It remembers what rounding has been seen to do at each place."""

    def __init__(self) -> None:
        self._floors: dict[Hashable, tuple[float, float]] = {}  # an error, and its share of the largest element
        self._rejected: set[Hashable] = set()

    def verdict(
        self,
        ours: Any,
        theirs: Any,
        allowance: Allowance,
        place: Hashable = None,
        noise: Callable[[int], Any] = lambda repeats: None,
    ) -> Verdict:
        """Compare two arrays of one shape. `noise` measures what rounding does to each element, in so many repeats."""
        if are_identical(ours, theirs):
            return IDENTICAL
        if not allowance.unit:
            return self._of_integers(ours, theirs, place, noise)
        errors = _errors(ours, theirs)
        largest, (usual, top) = float(errors.max(initial=0)), sizes(theirs)
        error_seen, share_seen = self._floors.get(place, (0.0, 0.0))
        floor = min(error_seen, share_seen * top)
        agreed = Verdict(largest / max(top, floor / allowance.relative, 1e-300))
        if largest <= allowance.relative * usual + floor:
            return agreed
        tiny = float(np.finfo("float16").tiny) * allowance.unit if allowance.unit == EPS["float16"] else 2e-38
        allowed = allowance.with_sums * (_finite_size(theirs) + usual) + max(floor, 2 * tiny)
        if (errors <= allowed).all():
            self._learn(place, largest, top, most=allowance.with_sums * top)
            return agreed
        for measured in self._measures(place, noise):
            finite = measured[(measured < np.inf) & (measured > 0)]
            level = float(np.percentile(finite, 75)) if finite.size * 4 > measured.size else 0.0
            is_lone_nan = np.isnan(ours) != np.isnan(theirs)  # which no rounding excuses
            allowed = np.where(is_lone_nan, allowed, np.maximum(allowed, NOISE_MARGIN * (measured + level)))
            if _are_few(errors > allowed, measured > NOISE_MARGIN * level + allowance.relative * top):
                self._learn(place, largest, top, most=4 * NOISE_MARGIN * level + allowance.with_sums * top)
                return agreed._replace(is_excused=True)
        self._rejected.add(place)
        return _rejection(ours, theirs, errors > allowed, errors / allowed)

    def _of_integers(self, ours: Any, theirs: Any, place: Hashable, noise: Callable[[int], Any]) -> Verdict:
        """Compare exactly, except where a tie or a step lets rounding choose among several answers."""
        wrong = np.asarray(ours != theirs) & ~((ours != ours) & (theirs != theirs))
        if not wrong.any():
            return IDENTICAL
        if any(_are_few(wrong & (measured == 0), measured > 0) for measured in self._measures(place, noise)):
            return Verdict(1.0, is_excused=True)
        self._rejected.add(place)
        return _rejection(ours, theirs, wrong, wrong)

    def _measures(self, place: Hashable, noise: Callable[[int], Any]) -> Iterator[Any]:
        """Yield an answer's noise, and then a more thorough measure of it, unless its place has differed before."""
        for repeats in (1,) if place is not None and place in self._rejected else (1, REPEATS):
            measured = noise(repeats)
            if measured is None:
                return
            yield measured

    def _learn(self, place: Hashable, error: float, top: float, *, most: float) -> None:
        """Allow a little more than this error at a place from now on, unless it came of a tie or a kink."""
        if len(self._floors) > MOST_FLOORS:
            self._floors.clear()
        if place is not None and error <= most and top:
            self._floors[place] = 4 * error, 4 * error / top


def _are_few(unexplained: Any, ties: Any) -> bool:
    """Whether no more elements are unexplained than the repeats may have missed, among so many ties."""
    return int(np.count_nonzero(unexplained)) <= int(np.count_nonzero(ties)) // TIES_FOR_A_MISS


def of_movements(ours: Any, theirs: Any, allowed: Any) -> Verdict:
    """Compare how far a step has moved each element of a weight."""
    errors = _errors(ours, theirs)
    if (errors <= allowed).all():
        return Verdict(float(errors.max(initial=0)) / max(float(_finite_size(theirs).max(initial=0)), 1e-300))
    return _rejection(ours, theirs, errors > allowed, errors / allowed)


def _rejection(ours: Any, theirs: Any, wrong: Any, shares: Any) -> Verdict:
    worst = np.unravel_index(int(np.argmax(np.where(wrong, np.nan_to_num(shares * 1.0), -1))), ours.shape)
    errors = _errors(ours, theirs)
    error = math.inf if np.isinf(errors).any() else length(errors) / max(length(ours), length(theirs), 1e-300)
    digits = next((each for each in (6, 9) if shown(ours[worst], each) != shown(theirs[worst], each)), 17)
    level = float(errors.max()) / max(float(_finite_size(theirs).max()), float(_finite_size(ours).max()), 1e-300)
    gap = Gap(shown(theirs[worst], digits), shown(ours[worst], digits), int(np.sum(wrong)), ours.size, error, level)
    return Verdict(min(level, 1.0), gap=gap, element=[int(each) for each in worst])
