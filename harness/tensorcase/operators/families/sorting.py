"""Sorting, and the statistics of order: the k largest, medians, quantiles and modes.

NaN comes after every number, so it is first in descending order.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.lanes import Axes, Axis, OwnAxis, Tensor, WithAxes, at, lanes_of, put_back
from tensorcase.operators.signature import Declared, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

SELECTS = "exact selects non-finite"
PREFIXES = {"prefix": ("", "nan")}  # with "nan", an operator leaves NaN out, and without it NaN spreads


def mode_input(pick: Pick, S1: list[int], dim: int) -> Declared:
    """Return an operand, in which every other element of a lane is usually the same, so that it has one mode."""
    if pick("with a mode", "any") == "any":
        return real(*S1)
    return tensor(f"np.where(np.indices(U.shape)[{dim}] % 2, 8 * U, np.take(8 * U, [0], {dim}))", *S1, repeats=True)


Kth = Annotated[int, lambda pick, S1, dim: pick(1, (S1[dim] + 1) // 2, S1[dim])]
Count = Annotated[int, lambda pick, S1, dim: pick(1, (S1[dim] + 1) // 2, S1[dim], 0)]
# Each is a binary fraction, so that no rounding decides which element is next to a quantile.
Fractions = Annotated[float | Sequence[float], one_of(0.5, 0.25, 0.875, 0.0, 1.0, [0.75, 0.125, 1.0])]


def order_of(lanes: Array, descending: bool = False) -> Array:
    """Return the positions that sort each lane. Equal elements keep their order."""
    if descending:
        return lanes.shape[-1] - 1 - np.argsort(lanes[..., ::-1], -1, "stable")[..., ::-1]
    return np.argsort(lanes, -1, "stable")


@specify.function(SELECTS, indices=[0])
def argsort(x: Tensor, dim: Axis = -1, descending: bool = False, stable: bool = False) -> Array:
    return put_back(order_of(lanes_of(x, dim), descending), x, dim)


@specify.function(SELECTS, indices=[1])
def sort(
    x: Tensor, dim: Axis = -1, descending: bool = False, stable: bool = False, *, with_indices: bool = True
) -> Array | tuple[Array, Array]:
    lanes = lanes_of(x, dim)
    order = order_of(lanes, descending)
    values = put_back(np.take_along_axis(lanes, order, -1), x, dim)
    return (values, put_back(order, x, dim)) if with_indices else values


@specify.function("exact non-finite", name="argsort/stable")
def stable_argsort(x: Tensor, dim: Axis = -1, descending: bool = False) -> Array:
    """It is always stable, so the indices of equal elements are judged too."""
    return argsort(x, dim, descending)


@specify.function("exact non-finite", name="sort/stable")
def stable_sort(x: Tensor, dim: Axis = -1, descending: bool = False) -> Array | tuple[Array, Array]:
    """It is always stable, so the indices of equal elements are judged too."""
    return sort(x, dim, descending)


@specify.function(SELECTS)
def msort(x: WithAxes) -> Array:
    return np.sort(x, 0)


@specify.function(SELECTS, indices=[1])
def topk(x: WithAxes, k: Count, dim: OwnAxis = -1, largest: bool = True) -> tuple[Array, Array]:
    lanes = lanes_of(x, dim)
    if k > lanes.shape[-1]:
        raise ValueError("there are fewer than k elements")
    order = order_of(lanes, largest)[..., :k]
    return put_back(np.take_along_axis(lanes, order, -1), x, dim), put_back(order, x, dim)


@specify.function(SELECTS, name="topk/unordered", indices=[1])
def unordered_topk(
    x: WithAxes,
    k: Annotated[int, lambda pick, S1, dim: pick((S1[dim] + 1) // 2, 1, S1[dim])],
    ordered: Annotated[bool, one_of(False, True)],
    dim: OwnAxis = -1,
    largest: bool = True,
) -> tuple[Array, Array]:
    """Any order may be right, so a spelling sorts the values and the indices, each by themselves."""
    values, indices = topk(x, k, dim, largest)
    return np.sort(values, dim), np.sort(indices, dim)


@specify.function(SELECTS, indices=[1])
def kthvalue(x: WithAxes, k: Kth, dim: OwnAxis = -1, keepdim: bool = False) -> tuple[Array, Array]:
    lanes = lanes_of(x, dim, keepdim)
    index = order_of(lanes)[..., k - 1]
    return at(lanes, index), index


def without_unknown(values: Array, lanes: Array, prefix: str) -> Array:
    """Return a statistic of each lane, which is NaN for a lane that holds NaN, unless the operator leaves that out."""
    return values if prefix == "nan" else np.where(np.isnan(lanes).any(-1), np.nan, values)


@specify.function("selects non-finite", name="nanmedian/mean", each={"prefix": ["nan"]})
@specify.function("selects casts non-finite", name="median/mean")
@specify.function(SELECTS, name="{prefix}median", each=PREFIXES, indices=[1])
def median(
    x: Tensor,
    dim: Axes = None,
    keepdim: bool = False,
    *,
    prefix: str = "",
    with_indices: bool = False,
    averages: bool = False,
) -> Array | tuple[Array, Array]:
    """Of two middle values it gives the lower one, or with `averages` their mean, which is rounded."""
    lanes = lanes_of(x, dim, keepdim)
    order, count = order_of(lanes), (~np.isnan(lanes)).sum(-1)
    lower, upper = at(order, (count - 1) // 2), at(order, count // 2)
    middle = (at(lanes, lower) + at(lanes, upper)) / 2 if averages else at(lanes, lower)
    values = without_unknown(middle, lanes, prefix)
    return (values, lower) if with_indices and isinstance(dim, int) else values


def at_fraction(ordered: Array, q: float, interpolation: str, ties_to_even: bool) -> Array:
    """Return one quantile of the numbers in each sorted lane."""
    position = q * np.maximum((~np.isnan(ordered)).sum(-1) - 1, 0)
    below, above = at(ordered, np.floor(position).astype(int)), at(ordered, np.ceil(position).astype(int))
    if interpolation in ("linear", "midpoint") and np.isinf([below, above]).any():
        raise ValueError("nothing lies part of the way to an infinity")
    if interpolation == "nearest":
        if not ties_to_even and np.any(position % 1 == 0.5):
            raise ValueError("two elements are equally near")
        return at(ordered, np.round(position).astype(int))
    if interpolation == "linear":
        return below + (above - below) * (position % 1)
    return {"lower": below, "higher": above, "midpoint": (below + above) / 2}[interpolation]


@specify.function("selects casts non-finite", name="{prefix}quantile", each=PREFIXES)
def quantile(
    x: Tensor,
    q: Fractions,
    dim: Axes = None,
    keepdim: bool = False,
    interpolation: Literal["linear", "lower", "higher", "midpoint", "nearest"] = "linear",
    *,
    prefix: str = "",
    ties_to_even: bool = False,
) -> Array:
    """A list of fractions gives the result a new first axis."""
    ordered = np.sort(lanes_of(x, dim, keepdim), -1)
    quantiles = [at_fraction(ordered, each, interpolation, ties_to_even) for each in np.ravel(q)]
    return without_unknown(np.stack(quantiles) if np.ndim(q) else quantiles[0], ordered, prefix)


@specify.function("exact selects by-device", indices=[1])
def mode(x: Annotated[Array, mode_input], dim: OwnAxis = -1, keepdim: bool = False) -> tuple[Array, Array]:
    lanes = lanes_of(x, dim, keepdim)
    ordered, positions = np.sort(lanes, -1), np.arange(lanes.shape[-1])
    starts = np.where(ordered != np.roll(ordered, 1, -1), positions, 0)
    repeats = positions - np.maximum.accumulate(starts, -1)
    if np.any((repeats == repeats.max(-1, keepdims=True)).sum(-1) > 1):
        raise ValueError("several values are equally frequent")
    values = at(ordered, repeats.argmax(-1))
    return values, (lanes == values[..., None]).argmax(-1)
