"""Histograms that give their bins' edges. A bin holds its left edge, and the last one its right edge too."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, positive, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

Limits = list[float] | None  # the first and the last edge, for one axis after another

Values = Annotated[Array, lambda S1: real(*S1, grad=False)]


def uneven_edges(*shape: int) -> Declared:
    """Return edges that rise along the last axis, and leave some of the values out."""
    return tensor(f"7 * (np.arange({shape[-1]}) + U / 2) / {shape[-1]} - 3", *shape, grad=False)


def _bins(pick: Pick) -> Any:
    """Return a number of bins, or an operand of their edges."""
    bins = pick(4, 1, 7, 100, "a tensor")
    return uneven_edges(5) if bins == "a tensor" else bins


def _limits(pick: Pick, axes: int, has_edges: bool) -> Any:
    """Return limits that hold all the usual values or only some, or None for those of the values."""
    return None if has_edges else pick(None, [-4.0, 4.0] * axes, [-1.0, 2.5, 0.0, 8.0, -3.0, 1.0][: 2 * axes])


def even_edges(values: Array, bins: int, limits: Sequence[float] | None) -> Array:
    """Return the edges of bins of one width."""
    low, high = limits or (values.min(), values.max())
    if not low < high:
        raise ValueError("the values have no range to divide")
    return np.linspace(low, high, bins + 1)


def counted(points: Array, edges: Sequence[Array], weight: Array | None, density: bool) -> Array:
    """Return the histogram of points, which are rows."""
    weights = None if weight is None else weight.ravel()
    return np.histogramdd(points, edges, density=density, weights=weights)[0]


@specify.function("casts", name="histogram/edges")
def histogram(
    x: Values,
    bins: Annotated[int | Array, _bins],
    limits: Annotated[Limits, lambda pick, bins: _limits(pick, 1, isinstance(bins, Declared))] = None,
    weight: Annotated[Array, lambda S1: positive(*S1, grad=False)] | None = None,
    density: bool = False,
) -> tuple[Array, Array]:
    edges = even_edges(x, bins, limits) if isinstance(bins, int) else bins
    return counted(x.reshape(-1, 1), [edges], weight, density), edges


@specify.function("casts")
def histogram_bin_edges(
    x: Values,
    bins: Annotated[int, one_of(4, 1, 7)] = 100,
    low: Annotated[float, one_of(-4.0, -0.5)] = 0.0,
    high: Annotated[float, one_of(4.0, 0.25)] = 0.0,
) -> Array:
    """If both limits are 0, they are those of the values."""
    return even_edges(x, bins, [low, high] if low or high else None)


def _bin_counts(pick: Pick, x: Declared, edges: Declared | None) -> Any:
    """Return one number of bins for all axes or one for each, unless their edges are given."""
    return None if edges else pick([2, 3, 4][: x.shape[-1]], 3, 1)


@specify.function("casts", dtypes=FLOATS)
def histogramdd(
    x: Annotated[Array, lambda pick, B, m: real(*B[1:], m, pick(2, 1, 3), grad=False)],
    bins: Annotated[int | list[int], _bin_counts],
    limits: Annotated[Limits, lambda pick, x, edges: _limits(pick, x.shape[-1], edges is not None)] = None,
    weight: Annotated[Array, lambda x: positive(*x.shape[:-1], grad=False)] | None = None,
    density: bool = False,
    edges: Annotated[Array, lambda x: uneven_edges(x.shape[-1], 4)] | None = None,
) -> tuple[Array, list[Array]]:
    """The rows of `edges` are passed in place of `bins`."""
    points = x.reshape(-1, x.shape[-1])
    if edges is not None:
        return counted(points, list(edges), weight, density), list(edges)
    counts = [bins] * x.shape[-1] if isinstance(bins, int) else bins
    even = [even_edges(points[:, at], count, limits and limits[2 * at : 2 * at + 2]) for at, count in enumerate(counts)]
    return counted(points, even, weight, density), even
