"""The axes that an operator works along: how they are drawn, and how a reference sees them as one last axis.

A lane is the elements that give one element of a reduction, or one run of a scan or a sort.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from tensorcase.operators.definition import Array, Pick
from tensorcase.operators.signature import real

Dims = int | Sequence[int] | None  # None stands for every axis


def single_axes(rank: int) -> list[int]:
    """Return the ways to name one axis. The usual one is first: an inner axis that is not the last, if there is one."""
    if rank < 2:
        return [-1, 0]
    return list(dict.fromkeys([1 if rank > 2 else -1, -1, *range(rank), -rank]))


def axis_or_all(pick: Pick, shape: Sequence[int]) -> int | None:
    """Choose one axis, or None."""
    usual, *others = single_axes(len(shape))
    chosen: int | None = pick(usual, None, *others)
    return chosen


def any_axes(pick: Pick, shape: Sequence[int]) -> Dims:
    """Choose one axis, None, or a list of axes, which need not be adjacent or in order."""
    usual, *others = single_axes(len(shape))
    lists = [each for each in ([0], [0, -1], [-1, -2], [0, 1, 2]) if len(each) <= len(shape)]
    chosen: Dims = pick(usual, None, *others, *lists)
    return chosen


Tensor = Annotated[Array, lambda S: real(*S)]
Axis = Annotated[int, lambda axis, S: axis(S)]
AxisOrAll = Annotated[int | None, lambda pick, S: axis_or_all(pick, S)]
Axes = Annotated[Dims, lambda pick, S: any_axes(pick, S)]
# These two are for an operand that must have an axis.
WithAxes = Annotated[Array, lambda S1: real(*S1)]
OwnAxis = Annotated[int, lambda axis, S1: axis(S1)]


def axes_of(x: Array, dim: Dims) -> list[int]:
    """Return the axes that `dim` names, counted from 0. An array with no axes takes 0 and -1, which name none."""
    if dim is None or not x.ndim:
        return list(range(x.ndim))
    return [each % x.ndim for each in ([dim] if isinstance(dim, int) else dim)]


def lanes_of(x: Array, dim: Dims, keepdim: bool = False) -> Array:
    """Return `x` with these axes joined into a new last one. The others are those of the reduction's result."""
    axes = axes_of(x, dim)
    others = [each for each in range(x.ndim) if each not in axes]
    shape = [1 if each in axes else x.shape[each] for each in (range(x.ndim) if keepdim else others)]
    length = int(np.prod([x.shape[each] for each in axes]))
    return x.transpose(others + axes).reshape([*shape, length])


def put_back(lanes: Array, x: Array, dim: int | None) -> Array:
    """Return lanes of `x`, or what is made of them, along the axis that they came from. With None they stay flat."""
    if dim is None:
        return lanes
    return np.moveaxis(lanes, -1, dim) if x.ndim else lanes.reshape(())


def at(lanes: Array, positions: Array) -> Array:
    """Return one element of each lane."""
    if not lanes.shape[-1]:
        raise ValueError("an empty lane has no element to select")
    return np.take_along_axis(lanes, np.asarray(positions)[..., None], -1)[..., 0]
