"""Operators that join tensors, split one into several, or take a slice of one."""

from typing import Annotated

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.shapes import (
    MOVES,
    Axes,
    Axis,
    Shape,
    Tensor,
    WithAxes,
    axes_of,
    one_way,
)
from tensorcase.operators.signature import Declared, Impossible, put, real

specify = Family()
SPECIFICATIONS = specify.specifications

MOST_PARTS = 5  # of a result that has one for each entry of an axis
TO_THE_END = 2**31 - 1
# How many parts, or where to cut. No list adds up to an even size, so none can be taken for the sizes of the parts.
CUTS = (2, 1, 3, 7, [1], [1, 2], [0, 9])


def named_axis(direction: str, rank: int) -> int:
    """Return the axis along which a function such as `hstack` or `hsplit` works. The operand may not have it."""
    return {"h": int(rank > 1), "v": 0, "d": 2, "column_": 1}[direction]


def stacked_with(S: Shape, k: int, direction: str) -> Declared:
    """Return a second operand, which has a size of its own on the joined axis unless that axis is a new one."""
    axis = named_axis(direction, len(S))
    is_new = axis >= len(S) or (direction == "v" and len(S) == 1)
    return real(*(S if is_new else put(S, axis, k)))


def split_in_direction(S1: Shape, direction: str) -> Declared:
    """Return an operand that has an even size on the axis that is split."""
    axis = named_axis(direction, len(S1))
    if axis >= len(S1) or (direction == "v" and len(S1) == 1):
        raise Impossible
    return real(*put(S1, axis, 2 * S1[axis]))


def part_sizes(length: int) -> dict[str, Axes]:
    """Return lists of sizes that add up to an even length, by name."""
    first, half = min(length, 1), length // 2
    return {"one and the rest": [first, length - first], "an empty part": [half, 0, half], "one part": [length]}


def part_size(length: int) -> dict[str, Axes]:
    """Return sizes for all the parts of an even length, by name."""
    return {"halves": max(length // 2, 1), "uneven parts": length // 3 + 1, "longer than the axis": length + 1}


def split_sections(pick: Pick, x: Declared, dim: int, counts_parts: bool) -> Axes:
    """Return the sizes of the parts, of which one may be left to be inferred, or one number for all."""
    length = x.shape[dim]
    numbers = {"halves": 2, "whole": 1} if counts_parts else part_size(length)
    chosen: Axes = one_way(pick, {**part_sizes(length), **numbers, "inferred": [1, -1]})
    is_too_long = not isinstance(chosen, int) and len(chosen) > length
    if is_too_long and (counts_parts or chosen == [1, -1]):
        raise Impossible
    return chosen


def first_entry(pick: Pick, x: Declared, dim: int) -> int:
    """Return where a range starts, which may be at the end of the axis."""
    length = x.shape[dim]
    ways = {"second": min(length, 1), "first": 0, "last": -min(length, 1), "first, from the end": -length}
    chosen: int = one_way(pick, {**ways, "the end": length})
    return chosen


def range_length(pick: Pick, x: Declared, dim: int, start: int) -> int:
    """Return the length of a range that stays within the axis."""
    room = -start if start < 0 else x.shape[dim] - start
    chosen: int = one_way(pick, {"the rest": room, "one": min(room, 1), "none": 0})
    return chosen


def entry(pick: Pick, x: Declared, dim: int) -> int:
    """Return the position of one entry of an axis."""
    length = x.shape[dim]
    if not length:
        raise Impossible
    chosen: int = one_way(pick, {"last": -1, "first": 0, "middle": length // 2, "first, from the end": -length})
    return chosen


def sliced_axes(pick: Pick, S1: Shape) -> Shape:
    """Return one axis or two, in either order."""
    last = len(S1) - 1
    ways = {"first": [0], "last": [last], "first and last": [0, last], "second and first": [1, 0]}
    chosen: Shape = one_way(pick, ways if last else {"first": [0]})
    return chosen


def lower_bounds(pick: Pick, axes: Shape) -> Shape:
    """Return the lower bound of a slice on each axis. It may lie outside the axis."""
    return [pick(1, 0, -2, -9, 9), 0][: len(axes)]


def upper_bounds(pick: Pick, axes: Shape) -> Shape:
    """Return the upper bound of a slice on each axis. It may lie outside the axis, or below the lower one."""
    return [pick(3, -1, 0, TO_THE_END), 2][: len(axes)]


def strided_bounds(pick: Pick, axes: Shape, strides: Shape, *, is_start: bool) -> Shape:
    """Return where a slice starts or ends on each axis. One that runs backwards starts at its upper bounds."""
    return (lower_bounds if is_start == (strides[0] > 0) else upper_bounds)(pick, axes)


def crop_offsets(pick: Pick, x: Declared) -> Shape | None:
    """Return None, or a first entry on each axis."""
    inner = [int(size > 1) for size in x.shape]
    ways = {"on the last axis": [0] * (len(inner) - 1) + inner[-1:], "on every axis": inner, "left out": None}
    chosen: Shape | None = one_way(pick, ways)
    return chosen


def crop_shape(pick: Pick, x: Declared, offsets: Shape | None) -> Shape | None:
    """Return the shape of a box within `x`. A size of -1 reaches to the end of its axis, and None is the whole."""
    room = [size - (offsets[axis] if offsets else 0) for axis, size in enumerate(x.shape)]
    ways = {"the rest": room, "half": [(size + 1) // 2 for size in room], "inferred": put(room, -1, -1)}
    chosen: Shape | None = one_way(pick, ways if offsets else {**ways, "left out": None})
    return chosen


def window_size(pick: Pick, x: Declared, dim: int) -> int:
    """Return the size of a window that fits into an axis."""
    chosen: int = one_way(pick, {"two": 2, "one": 1, "three": 3, "the whole axis": x.shape[dim]})
    if chosen > x.shape[dim]:
        raise Impossible
    return chosen


EvenAlong = Annotated[Array, lambda S1, dim: real(*put(S1, dim, 2 * S1[dim]))]
ShortAlong = Annotated[Array, lambda S1, dim: real(*put(S1, dim, min(S1[dim], MOST_PARTS)))]
SlicedAxes = Annotated[Shape, sliced_axes]


@specify.function(MOVES)
def cat(x: WithAxes, y: Annotated[Array, lambda S1, dim, k: real(*put(S1, dim, k))], dim: Axis = 0) -> Array:
    return np.concatenate([x, y], dim)


@specify.function(MOVES)
def stack(x: Tensor, y: Tensor, dim: Annotated[int, lambda pick, S: pick(*axes_of(len(S) + 1, -1))] = 0) -> Array:
    return np.stack([x, y], dim)


@specify.function(MOVES, name="{direction}stack", each={"direction": ("h", "v", "d", "column_")})
def stack_in_direction(x: Tensor, y: Annotated[Array, stacked_with], *, direction: str = "v") -> Array:
    stacked: Array = getattr(np, f"{direction}stack")([x, y])
    return stacked


@specify.function(MOVES)
def split(
    x: EvenAlong, sections: Annotated[Axes, split_sections], dim: Axis = 0, *, counts_parts: bool = False
) -> list[Array]:
    """One number is the size of each part, or with `counts_parts` the number of equal parts."""
    length = x.shape[dim]
    if isinstance(sections, int):
        return np.split(x, sections if counts_parts else list(range(sections, length, sections)), dim)
    sizes = [length - sum(sections) - 1 if size == -1 else size for size in sections]
    return np.split(x, np.cumsum(sizes)[:-1], dim)


@specify.function(MOVES)
def chunk(x: EvenAlong, chunks: Annotated[int, one_of(2, 1, 3, 4, 7)], dim: Axis = 0) -> list[Array]:
    """All but the last part have one size, so there may be fewer parts than were asked for."""
    length = x.shape[dim]
    return split(x, (length + chunks - 1) // chunks, dim) if length else np.split(x, chunks, dim)


@specify.function(MOVES)
def tensor_split(x: WithAxes, sections: Annotated[Axes, one_of(*CUTS, [-1])], dim: Axis = 0) -> list[Array]:
    return np.array_split(x, sections, dim)


@specify.function(MOVES, name="{direction}split", each={"direction": ("h", "v", "d")})
def split_by_direction(
    x: Annotated[Array, split_in_direction], sections: Annotated[Axes, one_of(*CUTS)], *, direction: str = "v"
) -> list[Array]:
    return np.array_split(x, sections, named_axis(direction, x.ndim))


@specify.function(MOVES)
def unbind(x: ShortAlong, dim: Axis = 0) -> list[Array]:
    return list(np.moveaxis(x, dim, 0))


@specify.function(MOVES)
def unstack(
    x: ShortAlong,
    dim: Axis = 0,
    num: Annotated[int | None, lambda pick, x, dim: one_way(pick, {"left out": None, "given": x.shape[dim]})] = None,
) -> list[Array]:
    """`num` is only a hint."""
    return unbind(x, dim)


@specify.function(MOVES)
def narrow(x: WithAxes, dim: Axis, start: Annotated[int, first_entry], length: Annotated[int, range_length]) -> Array:
    return x.take(np.arange(start, start + length), dim)


@specify.function(MOVES)
def select(x: WithAxes, dim: Axis, position: Annotated[int, entry]) -> Array:
    return np.asarray(x.take(position, dim))


@specify.function(MOVES)
def strided_slice(
    x: WithAxes,
    axes: SlicedAxes,
    starts: Annotated[Shape, lambda pick, axes, strides: strided_bounds(pick, axes, strides, is_start=True)],
    ends: Annotated[Shape, lambda pick, axes, strides: strided_bounds(pick, axes, strides, is_start=False)],
    strides: Annotated[Shape, lambda pick, axes: [pick(2, 1, 9, -1, -2)] * len(axes)],
) -> Array:
    slices = [slice(None)] * x.ndim
    for number, axis in enumerate(axes):
        slices[axis] = slice(starts[number], ends[number], strides[number])
    return x[tuple(slices)]


@specify.function(MOVES, name="slice")
def plain_slice(
    x: WithAxes, axes: SlicedAxes, starts: Annotated[Shape, lower_bounds], ends: Annotated[Shape, upper_bounds]
) -> Array:
    return strided_slice(x, axes, starts, ends, [1] * len(axes))


@specify.function(MOVES)
def crop(
    x: WithAxes,
    shape: Annotated[Shape | None, crop_shape] = None,
    offsets: Annotated[Shape | None, crop_offsets] = None,
) -> Array:
    rest = x[tuple(slice(start, None) for start in offsets or ())]
    return rest[tuple(slice(None if size == -1 else size) for size in shape or ())]


@specify.method(MOVES)
def unfold(x: WithAxes, dim: Axis, size: Annotated[int, window_size], step: Annotated[int, one_of(1, 2, 5)]) -> Array:
    axis = dim % x.ndim
    starts = np.arange(0, x.shape[axis] - size + 1, step)
    return np.moveaxis(x.take(starts[:, None] + np.arange(size), axis), axis + 1, -1)
