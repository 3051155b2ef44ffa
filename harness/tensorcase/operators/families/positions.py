"""The domains and helpers that the families which read or write by index share. It specifies no operator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from tensorcase.operators.definition import Array, Pick
from tensorcase.operators.signature import Declared, Impossible, index, put, real

Input = Annotated[Array, lambda S1: real(*S1)]
Axis = Annotated[int, lambda axis, S1: axis(S1)]
Rows = Annotated[Array, lambda S1, dim, k: index(k, below=S1[dim])]


def quarters(count: int, size: int) -> int:
    """Return how many positions make `count` quarters of an axis, so that a drawn size reaches from none to all."""
    return min(size, count * ((size + 3) // 4))


def inside(pick: Pick, size: int) -> int:
    """Return a position on an axis of this size."""
    position: int = pick(0, -1, 1, -2)
    if not -size <= position < size:
        raise Impossible
    return position


def distinct(*shape: int, below: int, axis: int = -1, signed: bool = False, narrow: bool = True) -> Declared:
    """Return an index that repeats no position along one axis. With `signed`, some are counted from the end."""
    declared = index(*shape, shape[axis], below=below, unique=True, signed=signed, narrow=narrow)
    formula = declared.domain.replace("(U)", f"(U, {axis})")
    return replace(declared, shape=shape, domain=f"{formula} - {below} * (U > 0.5)" if signed else formula)


def index_shape(pick: Pick, shape: Sequence[int], dim: int, length: int, broadcasts: bool) -> list[int]:
    """Return the shape of an index along `dim`. Another axis may be shorter: of size 1 if the index broadcasts."""
    sizes = list(shape)
    way = pick("whole", "shorter first axis", "shorter last axis")
    if way != "whole":
        axis = 0 if "first" in way else -1
        sizes[axis] = min(sizes[axis], 1) if broadcasts else (sizes[axis] + 1) // 2
    return put(sizes, dim, length)


def coordinates(pick: Pick, shape: Sequence[int], count: int) -> Declared:
    """Return an index whose last axis holds coordinates in the first axes of a tensor of this shape."""
    depth = {"two": 2, "one": 1, "all": len(shape), "none": 0}[pick("two", "one", "all", "none")]
    return index(*pick([], [2]), count, depth, below=min(shape[:depth], default=1))


def at_axis(x: Array, dim: int, entry: Any) -> tuple[Any, ...]:
    """Return the subscript that has this entry on one axis, and takes all of the others."""
    return (slice(None),) * (dim % x.ndim) + (entry,)


def along_axis(i: Array, dim: int) -> tuple[Array, ...]:
    """Return the subscript that takes its position on one axis from `i`, and on the others that of `i`'s element."""
    places: list[Any] = list(np.indices(i.shape))
    places[dim] = i
    return tuple(places)


def as_rows(x: Array, i: Array) -> tuple[Array, Array]:
    """Return `x` with the axes that some coordinates address made one, and their positions along that."""
    depth = i.shape[-1]
    positions = np.zeros(i.shape[:-1], "int64")
    for axis in range(depth):
        positions = positions * x.shape[axis] + i[..., axis]
    return x.reshape((int(np.prod(x.shape[:depth])), *x.shape[depth:])), positions


def written(x: Array, places: Any, y: Any) -> Array:
    """Return a copy of `x` with `y` at these places."""
    changed = np.array(x)
    changed[places] = y
    return changed


def combined(x: Array, places: Any, y: Any, reduce: str, include_self: bool = True) -> Array:
    """Return a copy of `x` in which each of these places is a reduction of the values that are sent to it."""
    function, identity = {
        "sum": (np.add, 0),
        "mean": (np.add, 0),
        "prod": (np.multiply, 1),
        "amax": (np.maximum, -np.inf),
        "amin": (np.minimum, np.inf),
    }[reduce]
    totals = x.astype(np.result_type(x, y))
    if not include_self:
        totals[places] = identity
    function.at(totals, places, y)
    if reduce != "mean":
        return totals
    counts = np.full(x.shape, int(include_self))
    np.add.at(counts, places, 1)
    return totals / np.maximum(counts, 1)
