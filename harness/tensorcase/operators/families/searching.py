"""Searching and counting: distinct values, places in a sorted sequence, membership and histograms."""

import math
from typing import Annotated, Literal

import numpy as np

from tensorcase.model.dtypes import INTEGERS
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.lanes import single_axes
from tensorcase.operators.signature import Declared, Impossible, index, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

QUARTERS = "np.floor(16 * U) / 4"  # two operands of these have values in common, as two of any values do not
SHUFFLED = "np.argsort(U, None).reshape(U.shape)"
MOST_SHUFFLED = 100  # elements. Every numeric dtype keeps so many whole numbers apart, and their doubles


def repeating(pick: Pick, S1: list[int], dim: int | None) -> Declared:
    """Return an operand of any values, or one whose slices along an axis recur, both in a row and apart."""
    if pick("any", "repeating") == "any":
        return real(*S1, grad=False)
    axis = -1 if dim is None else dim
    slices = f"np.arange(U.shape[{axis}]) * 2 // 3 % 3"
    return tensor(f"np.take(np.floor(3 * U), {slices}, {axis})", *S1, grad=False, repeats=True)


def sought(pick: Pick, shape: list[int]) -> Declared:
    """Return the values to look for in a sorted sequence: any, or those that it holds too."""
    if pick("any", "quarters") == "any":
        return real(*shape, grad=False)
    return tensor(QUARTERS, *shape, grad=False, repeats=True)


def ascending(x: Declared) -> str:
    """Return the formula of sorted sequences in which to look for `x`."""
    return f"np.sort({QUARTERS if x.domain == QUARTERS else '4 * U'})"


def sequences(pick: Pick, B: list[int], n: int, x: Declared, sorter: Declared | None) -> Declared:
    """Return sorted sequences, one for each row of `x` or one for all. With a sorter they are rotated by one place."""
    if sorter:
        return tensor(f"np.roll({ascending(x)}, 1, -1)", *sorter.shape, grad=False)
    return tensor(ascending(x), *(B if pick("own", "shared") == "own" else []), n, grad=False)


def elements(pick: Pick, S: list[int], assume_unique: bool) -> Declared:
    """Return the values whose membership is tested."""
    if assume_unique:
        return shuffled(SHUFFLED, S)
    if pick("quarters", "any") == "any":
        return real(*S, grad=False)
    return tensor(QUARTERS, *S, grad=False, repeats=True)


def members(n: int, x: Declared, assume_unique: bool) -> Declared:
    """Return a set of the same kind of values as `x` has."""
    return shuffled(f"2 * {SHUFFLED}", [n]) if assume_unique else Declared([n], x.domain, grad=False)


def shuffled(formula: str, shape: list[int]) -> Declared:
    """Return an operand in which no value is repeated. Raises Impossible if a narrow dtype would repeat some."""
    if math.prod(shape) > MOST_SHUFFLED:
        raise Impossible
    return tensor(formula, *shape, grad=False)


Repeating = Annotated[Array, repeating]
FlatOrAxis = Annotated[int | None, lambda pick, S1: pick(None, *single_axes(len(S1)))]
UsuallyAsked = Annotated[bool, lambda pick: pick(True, False)]
IndexDtype = Literal["int64", "int32"]
Side = Annotated[str | None, lambda pick, right: pick(None, "right") if right else pick(None, "right", "left")]
Sorter = Annotated[
    Array, lambda B, n: tensor("(np.indices(U.shape)[-1] + 1) % U.shape[-1]", *B, n, dtypes=["int64"], grad=False)
]
LeastLength = Annotated[int, one_of(8, 2)]


def rows_of(x: Array, dim: int | None) -> Array:
    """Return a matrix with a row for each slice along an axis, or with None, for each element."""
    if dim is None:
        return x.reshape(x.size, 1)
    if not x.size:
        raise ValueError("nothing defines whether empty slices are alike")
    return np.moveaxis(x, dim, 0).reshape(x.shape[dim], -1)


def runs_of(rows: Array) -> tuple[Array, Array, Array]:
    """Return where each run of equal rows starts, the run of each row, and the runs' lengths. NaN equals nothing."""
    is_first = np.ones(len(rows), bool)
    is_first[1:] = (rows[1:] != rows[:-1]).any(1)
    starts = np.flatnonzero(is_first)
    return starts, np.cumsum(is_first) - 1, np.diff(np.append(starts, len(rows)))


def asked_for(values: Array, extras: list[tuple[bool, Array]]) -> Array | tuple[Array, ...]:
    """Return the values alone, or with the further results that are wanted."""
    wanted = [each for is_wanted, each in extras if is_wanted]
    return (values, *wanted) if wanted else values


@specify.function("non-finite")
def unique(
    x: Repeating,
    return_index: bool = False,
    return_inverse: UsuallyAsked = False,
    return_counts: UsuallyAsked = False,
    dim: FlatOrAxis = None,
    ordered: Annotated[bool, lambda pick, dim: dim is None or pick(True, False)] = True,
    dtype: IndexDtype = "int64",
    *,
    flat_inverse: bool = False,
) -> Array | tuple[Array, ...]:
    """Each NaN is a value of its own, and comes last. Slices along an axis are sorted whatever `ordered` is."""
    rows, unknown = rows_of(x, dim), np.isnan(x).sum()
    if np.iscomplexobj(x) or (unknown and dim is not None):
        raise ValueError("these values have no order")
    order = np.lexsort(rows.T[::-1])
    starts, runs, counts = runs_of(rows[order])
    values, inverse = np.take(x, order[starts], dim), runs[np.argsort(order)]
    if unknown > 1 and (return_index or return_inverse):
        return (values,)  # which NaN is which is not defined
    if dim is None and not flat_inverse:
        inverse = inverse.reshape(x.shape)
    return asked_for(values, [(return_index, order[starts]), (return_inverse, inverse), (return_counts, counts)])


@specify.function("non-finite")
def unique_consecutive(
    x: Repeating,
    return_inverse: UsuallyAsked = False,
    return_counts: UsuallyAsked = False,
    dim: FlatOrAxis = None,
    dtype: IndexDtype = "int64",
    *,
    flat_inverse: bool = False,
) -> Array | tuple[Array, ...]:
    starts, inverse, counts = runs_of(rows_of(x, dim))
    if dim is None and not flat_inverse:
        inverse = inverse.reshape(x.shape)
    return asked_for(np.take(x, starts, dim), [(return_inverse, inverse), (return_counts, counts)])


@specify.function("non-finite")
def searchsorted(
    edges: Annotated[Array, sequences],
    x: Annotated[Array, lambda pick, B, m: sought(pick, [*B, m])],
    out_int32: bool = False,
    right: bool = False,
    side: Side = None,
    sorter: Sorter | None = None,
) -> Array:
    """NaN comes after every edge."""
    if sorter is not None:
        edges = np.take_along_axis(edges, sorter, -1)
    is_right = right or side == "right"
    if edges.ndim == 1:
        return np.searchsorted(edges, x, "right" if is_right else "left")
    # Each row is sorted together with its edges. Of equal values, those that are joined first stay first.
    order = np.argsort(np.concatenate([edges, x] if is_right else [x, edges], -1), -1, "stable")
    is_edge = order < edges.shape[-1] if is_right else order >= x.shape[-1]
    passed = np.take_along_axis(np.cumsum(is_edge, -1), np.argsort(order, -1), -1)
    return passed[..., edges.shape[-1] :] if is_right else passed[..., : x.shape[-1]]


@specify.function("non-finite")
def bucketize(
    x: Annotated[Array, lambda pick, S1: sought(pick, S1)],
    edges: Annotated[Array, lambda n, x: tensor(ascending(x), n, grad=False)],
    out_int32: bool = False,
    right: bool = False,
) -> Array:
    return searchsorted(edges, x, right=right)


@specify.function("non-finite")
def isin(
    x: Annotated[Array, elements], y: Annotated[Array, members], assume_unique: bool = False, invert: bool = False
) -> Array:
    if assume_unique and np.unique(x).size + np.unique(y).size < x.size + y.size:
        raise ValueError("a value is repeated")
    return np.isin(x, y, invert=invert)


@specify.function("casts non-finite")
def bincount(
    x: Annotated[Array, lambda n: index(n, below=5)],
    weights: Annotated[Array, lambda n: real(n, grad=False)],
    minlength: LeastLength = 0,
) -> Array:
    return np.bincount(x, weights.astype(float, casting="same_kind"), minlength)


@specify.function(name="bincount/counts", dtypes=INTEGERS[:5])
def counts(x: Annotated[Array, lambda n: tensor("5 * U", n, repeats=True)], minlength: LeastLength = 0) -> Array:
    """Without weights, it is the dtype of the values that is swept."""
    return np.bincount(x.astype(int), minlength=minlength)


@specify.function("casts non-finite")
def histc(
    x: Annotated[Array, lambda S1: real(*S1, grad=False)],
    bins: Annotated[int, one_of(4, 1, 7, 100)],
    low: Annotated[int, lambda pick: pick(-3, 0, 1)] = 0,
    high: Annotated[int, lambda pick, low: pick(0, 2) if low == 0 else 5] = 0,
    weight: Annotated[Array, lambda S1: tensor("U + 0.5", *S1, grad=False, repeats=True)] | None = None,
    density: bool = False,
) -> Array:
    """With both ends at 0, the range is that of the values. No inner edge is at 0, where rounding would decide."""
    start, stop = (low, high) if low or high else (x.min(), x.max())
    if not 0 < stop - start < np.inf:
        raise ValueError("the range is empty or not finite")
    inside = (start <= x) & (x <= stop)
    places = np.minimum(((x[inside] - start) * bins / (stop - start)).astype(int), bins - 1)
    totals = np.bincount(places, None if weight is None else weight[inside].astype(float), bins)
    return totals / totals.sum() * bins / (stop - start) if density else totals
