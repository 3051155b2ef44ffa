"""Scans along an axis, differences, and numerical integrals."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from tensorcase.model.dtypes import ALL
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.lanes import (
    AxisOrAll,
    Dims,
    OwnAxis,
    Tensor,
    WithAxes,
    any_axes,
    axes_of,
    lanes_of,
    put_back,
)
from tensorcase.operators.signature import Declared, Impossible, put, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

Spacing = float | Sequence[float]


def gradient_spacing(pick: Pick, S1: list[int], dim: Dims, points: Declared | None) -> Spacing:
    """Choose the distance between samples: one for all the axes, or one for each."""
    if points:
        return 1
    count = len(S1) if dim is None else 1 if isinstance(dim, int) else len(dim)
    chosen: Spacing = pick(1, 2.0, -0.5, [0.5, 2.0, -1.0, 3.0, 0.25][:count])
    return chosen


def gradient_points(S1: list[int], dim: Dims) -> Declared:
    """Return the coordinates along one axis. They increase unevenly, even as integers."""
    if not isinstance(dim, int):
        raise Impossible
    return tensor("np.cumsum(np.floor(3 * U) + 1)", S1[dim], grad=False)


Order = Annotated[int, one_of(2, 3)]
Border = Annotated[Array, lambda pick, S1, dim: real(*put(S1, dim, pick(1, 2)))]
Points = Annotated[Array, lambda pick, S1, dim: real(*(S1 if pick("shared", "own") == "own" else [S1[dim]]))]
Step = Annotated[float | None, lambda pick, points: None if points else pick(None, 2.0, -0.25, 0.0)]


@specify.function("non-finite")
def cumsum(x: Tensor, dim: AxisOrAll = None) -> Array:
    return put_back(lanes_of(x, dim).cumsum(-1), x, dim)


@specify.function("non-finite")
def cumprod(x: Tensor, dim: AxisOrAll = None) -> Array:
    return put_back(lanes_of(x, dim).cumprod(-1), x, dim)


@specify.function("non-finite")
def logcumsumexp(x: Tensor, dim: AxisOrAll = None) -> Array:
    if np.iscomplexobj(x):
        raise ValueError("nothing defines the branch of the logarithm")
    return put_back(np.logaddexp.accumulate(lanes_of(x, dim), -1), x, dim)


@specify.function("exact selects non-finite", name="cum{end}", each={"end": ("max", "min")}, indices=[1])
def running_extreme(
    x: Tensor, dim: AxisOrAll = None, dtype: Literal["int64", "int32"] = "int64", *, end: str = "max"
) -> tuple[Array, Array]:
    lanes = lanes_of(x, dim)
    values = (np.maximum if end == "max" else np.minimum).accumulate(lanes, -1)
    records = np.where(lanes == values, np.arange(lanes.shape[-1]), 0)
    return put_back(values, x, dim), put_back(np.maximum.accumulate(records, -1), x, dim)


@specify.function("non-finite", dtypes=[dtype for dtype in ALL if dtype != "bool"])
def diff(
    x: WithAxes, n: Order = 1, dim: OwnAxis = -1, prepend: Border | None = None, append: Border | None = None
) -> Array:
    joined = np.concatenate([each for each in (prepend, x, append) if each is not None], dim)
    return np.diff(joined, n, dim)


@specify.function("by-dtype", name="diff/bool", dtypes=["bool"])
def changes(x: WithAxes, n: Order = 1, dim: OwnAxis = -1) -> Array:
    """A difference of booleans is their exclusive or, so a second one is not that of the numbers 0 and 1."""
    return np.diff(x != 0, n, dim)


@specify.function("compound")
def gradient(
    x: WithAxes,
    spacing: Annotated[Spacing, gradient_spacing] = 1,
    dim: Annotated[Dims, lambda pick, S1: any_axes(pick, S1)] = None,
    edge_order: Literal[1, 2] = 1,
    points: Annotated[Array, gradient_points] | None = None,
) -> Array | list[Array]:
    """It gives a list of estimates, one for each axis, unless `dim` is a number."""
    axes = axes_of(x, dim)
    steps = np.broadcast_to(spacing, len(axes)) if points is None else [points]
    slopes = [np.gradient(x, step, axis=axis, edge_order=edge_order) for axis, step in zip(axes, steps)]
    return slopes[0] if isinstance(dim, int) else slopes


def trapezoids(x: Array, points: Array | None, dx: float | None, dim: int) -> Array:
    """Return the area between each two neighbouring samples, along a last axis."""
    heights = lanes_of(x, dim)
    if not heights.shape[-1]:
        raise ValueError("there is no sample")
    if points is None:
        return (heights[..., 1:] + heights[..., :-1]) / 2 * (1 if dx is None else dx)
    widths = np.diff(lanes_of(points, dim if points.ndim > 1 else 0))
    return (heights[..., 1:] + heights[..., :-1]) / 2 * widths


@specify.function("compound")
def trapezoid(x: WithAxes, points: Points | None = None, dx: Step = None, dim: OwnAxis = -1) -> Array:
    return trapezoids(x, points, dx, dim).sum(-1)


@specify.function("compound")
def cumulative_trapezoid(x: WithAxes, points: Points | None = None, dx: Step = None, dim: OwnAxis = -1) -> Array:
    return put_back(trapezoids(x, points, dx, dim).cumsum(-1), x, dim)
