"""Operators that give a tensor another shape, reorder or repeat its elements, or copy it."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from tensorcase.model.dtypes import COMPLEX
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, put, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

MOVES = "exact non-finite reshapes"  # the traits of an operator that only moves elements
FORMAT_RANKS = {"channels_last": 4, "channels_last_3d": 5}  # the memory formats that only one rank has
Shape = Sequence[int]
Axes = int | Sequence[int]


def axes_of(rank: int, usual: int) -> list[int]:
    """Return the axes that are worth drawing at this rank, counted from either end, with the usual one first."""
    return [each for each in dict.fromkeys([usual, -1, 0, 1, -2, rank - 1, -rank]) if -rank <= each < rank]


def other_axis(pick: Pick, rank: int, usual: int, taken: int) -> int:
    """Return an axis that is not the one already taken."""
    chosen: int = pick(*(each for each in axes_of(rank, usual) if (each - taken) % rank))
    return chosen


def one_way(pick: Pick, ways: dict[str, Any]) -> Any:
    """Return one of some values that depend on sizes. It is chosen by its name, which outlives a change of size."""
    return ways[pick(*ways)]


def new_shape(pick: Pick, x: Declared, zero_keeps: bool) -> Shape:
    """Return a shape with as many elements as `x` has. One size may be left to be inferred."""
    old, count = list(x.shape), math.prod(x.shape)
    ways = {"flat": [count], "reversed": [*old[::-1], 1], "the same": old, "flat, inferred": [-1]}
    if old and count:
        ways["rows, inferred"] = [-1, old[-1]]
    if old and count and zero_keeps:
        ways["the first axis kept"] = [0, -1]
    if count == 1:
        ways["no axes"] = []
    chosen: Shape = one_way(pick, ways)
    return chosen


def last_flattened(pick: Pick, x: Declared, start_dim: int) -> int:
    """Return an axis that does not come before `start_dim`."""
    rank = max(len(x.shape), 1)
    chosen: int = pick(*(each for each in axes_of(rank, -1) if each % rank >= start_dim % rank))
    return chosen


def factors(pick: Pick, x: Declared, dim: int) -> Shape:
    """Return sizes whose product is the even size of one axis."""
    half = x.shape[dim] // 2
    ways = {"halves": [2, half], "pairs": [half, 2], "whole": [2 * half], "inferred": [2, 1, -1]}
    chosen: Shape = one_way(pick, ways)
    return chosen


def with_unit_axes(pick: Pick, S: Shape) -> Declared:
    """Return an operand that usually has axes of size 1."""
    ways = {"first and last": [1, *S[:3], 1], "second": [*S[:1], 1, *S[1:4]], "none": S}
    return real(*one_way(pick, ways))


def squeezed_axes(pick: Pick, x: Declared) -> Axes | None:
    """Return None, an axis or two axes. They need not have size 1."""
    rank = len(x.shape)
    chosen: Axes | None = pick(None, *axes_of(rank, -1), *([[0, -1]] if rank > 1 else []))
    return chosen


def axis_order(pick: Pick, S1: Shape) -> Shape:
    """Return a permutation of the axes."""
    axes = list(range(len(S1)))
    ways = {
        "rotated": [*axes[1:], 0],
        "reversed": axes[::-1],
        "the last two swapped": axes[:-2] + axes[-2:][::-1],
        "unchanged": axes,
        "rotated, counted from the end": [each - len(axes) for each in (axes[-1], *axes[:-1])],
    }
    chosen: Shape = one_way(pick, ways)
    return chosen


def expanded_shape(pick: Pick, x: Declared, S1: Shape) -> Shape:
    """Return a shape to which `x` broadcasts. A size of -1 keeps that of `x`."""
    ways = {"a new axis": [2, *S1], "no new axis": list(S1), "the others kept": [2] + [-1] * len(x.shape)}
    chosen: Shape = one_way(pick, ways)
    return chosen


def times_per_axis(pick: Pick, S1: Shape) -> Shape:
    """Return how often to repeat each axis, and perhaps a new one."""
    once = [1] * len(S1)
    ways = {"uneven": [1, 1, 2, 1, 3][-len(S1) :], "once": once, "a new axis": [2, *once], "never": put(once, -1, 0)}
    chosen: Shape = one_way(pick, ways)
    return chosen


def length_along(x: Declared, dim: int | None) -> int:
    """Return the size of an axis, or with None that of the flattened operand."""
    return math.prod(x.shape) if dim is None else x.shape[dim]


def times_per_entry(pick: Pick, x: Declared, dim: int | None) -> Declared:
    """Return a count for each entry of an axis, or one for all. Sorted by `U`, they are 2, 0, 1, 2, 0, 1..."""
    count = one_way(pick, {"each": length_along(x, dim), "one for all": 1})
    return tensor("(np.argsort(np.argsort(U)) + 2) % 3", count, dtypes=["int64", "int32"])


def total_of_times(pick: Pick, x: Declared, times: Declared, dim: int | None) -> int | None:
    """Return None, or the size of the repeated axis."""
    length = length_along(x, dim)
    total = 2 * length if times.shape[0] == 1 else length + (length % 3 == 1)
    chosen: int | None = one_way(pick, {"left out": None, "given": total})
    return chosen


def flipped_axes(pick: Pick, S1: Shape) -> Axes:
    """Return a list of distinct axes, or one axis."""
    ways = {"last": [-1], "first": [0], "all": list(range(len(S1))), "none": [], "last, as a number": -1}
    if len(S1) > 2:
        ways |= {"second": [1], "last and first": [-1, 0]}
    chosen: Axes = one_way(pick, ways)
    return chosen


def rolled_axes(pick: Pick, S1: Shape, shift: Axes) -> Axes | None:
    """Return as many axes as there are shifts. An axis may be named twice."""
    chosen: Axes | None = pick(*axes_of(len(S1), -1), None) if isinstance(shift, int) else pick([0, -1], [-1, -1])
    return chosen


def turned_axes(pick: Pick, S2: Shape) -> Shape:
    """Return the two axes of a plane."""
    chosen: Shape = pick((0, 1), [1, 0], [-2, -1], [len(S2) - 1, -len(S2)])
    return chosen


def in_format(shape: Shape, memory_format: str) -> Shape:
    """Return a shape with the rank that a memory format needs."""
    return [2, 3, 2, 3, 2, *shape][-FORMAT_RANKS[memory_format] :] if memory_format in FORMAT_RANKS else shape


Tensor = Annotated[Array, lambda S: real(*S)]
WithAxes = Annotated[Array, lambda S1: real(*S1)]
Matrices = Annotated[Array, lambda S2: real(*S2)]
Broadcast = Annotated[Array, lambda broadcast, S1: real(*broadcast(S1))]
Formatted = Annotated[Array, lambda S, memory_format: real(*in_format(S, memory_format))]
Axis = Annotated[int, lambda axis, S1: axis(S1)]
AxisOrNone = Annotated[int | None, lambda pick, S1: pick(*axes_of(len(S1), -1), None)]
MemoryFormat = Annotated[str, one_of("contiguous_format", *FORMAT_RANKS)]
Dtype = Annotated[str | None, one_of("float64", "float16", "int64", "uint8", "bool", "complex64")]


@specify.method(f"{MOVES} views", name="view")
@specify.function(MOVES)
def reshape(x: Tensor, shape: Annotated[Shape, new_shape], *, zero_keeps: bool = False) -> Array:
    """With `zero_keeps`, a size of 0 stands for that of the same axis of `x`."""
    if zero_keeps and x.size:
        shape = [size or x.shape[axis] for axis, size in enumerate(shape)]
    return x.reshape(shape)


@specify.function(MOVES)
def flatten(
    x: Tensor,
    start_dim: Annotated[int, lambda pick, S: pick(*axes_of(max(len(S), 1), 0))] = 0,
    end_dim: Annotated[int, last_flattened] = -1,
) -> Array:
    shape = x.shape or (1,)
    start, stop = start_dim % len(shape), end_dim % len(shape) + 1
    return x.reshape((*shape[:start], int(np.prod(shape[start:stop])), *shape[stop:]))


@specify.method(MOVES)
def unflatten(
    x: Annotated[Array, lambda S1, dim: real(*put(S1, dim, 2 * S1[dim]))], dim: Axis, sizes: Annotated[Shape, factors]
) -> Array:
    axis = dim % x.ndim
    inferred = np.empty(x.shape[axis]).reshape(sizes).shape
    return x.reshape(x.shape[:axis] + inferred + x.shape[axis + 1 :])


@specify.function(MOVES)
def ravel(x: Tensor) -> Array:
    return x.ravel()


@specify.function(MOVES)
def squeeze(x: Annotated[Array, with_unit_axes], dim: Annotated[Axes | None, squeezed_axes] = None) -> Array:
    axes = range(x.ndim) if dim is None else np.ravel(dim)
    return x.squeeze(tuple(axis for axis in axes if x.shape[axis] == 1))


@specify.function(MOVES)
def unsqueeze(
    x: Tensor,
    dim: Annotated[Axes, lambda pick, S: pick(*axes_of(len(S) + 1, -1), *([[0, 2]] if 0 < len(S) < 5 else []))],
) -> Array:
    for axis in np.ravel(dim):
        x = np.expand_dims(x, axis)
    return x


@specify.function(MOVES, name="atleast_{rank}d", each={"rank": (3, 1, 2)})
def atleast(x: Tensor, *, rank: int = 3) -> Array:
    raised: Array = getattr(np, f"atleast_{rank}d")(x)
    return raised.copy()


@specify.function(MOVES)
def transpose(
    x: WithAxes,
    dim0: Annotated[int, lambda pick, S1: pick(*axes_of(len(S1), 0))],
    dim1: Annotated[int, lambda pick, S1: pick(*axes_of(len(S1), -1))],
) -> Array:
    return x.swapaxes(dim0, dim1)


@specify.function(MOVES)
def t(x: Annotated[Array, lambda pick, m, n: real(*[m, n][: pick(2, 1, 0)])]) -> Array:
    return x.T


@specify.method(MOVES)
def permute(x: WithAxes, order: Annotated[Shape, axis_order]) -> Array:
    return x.transpose(order)


@specify.function(MOVES)
def moveaxis(
    x: Matrices,
    source: Annotated[Axes, one_of(0, -1, 1, [0, 1], [-1, 0])],
    destination: Annotated[
        Axes, lambda pick, source: pick(-1, 0, 1, -2) if isinstance(source, int) else pick([-1, 0], [1, 0], [-2, -1])
    ],
) -> Array:
    return np.moveaxis(x, source, destination)


@specify.function(MOVES, name="broadcast_to")
@specify.method(MOVES)
def expand(x: Broadcast, shape: Annotated[Shape, expanded_shape]) -> Array:
    aligned = [1] * (len(shape) - x.ndim) + list(x.shape)
    return np.broadcast_to(x, [aligned[axis] if size == -1 else size for axis, size in enumerate(shape)])


@specify.method(MOVES)
def expand_as(x: Broadcast, y: Annotated[Array, lambda S1: real(*S1, grad=False)]) -> Array:
    return np.broadcast_to(x, y.shape)


@specify.function(MOVES)
def broadcast_tensors(x: Broadcast, y: Broadcast) -> list[Array]:
    return [each.copy() for each in np.broadcast_arrays(x, y)]


@specify.function(MOVES)
def tile(x: Tensor, times: Annotated[Shape, one_of([2], [2, 1, 3], [1], [2, 1, 1, 1, 2], [0, 2])]) -> Array:
    return np.tile(x, times)


@specify.method(MOVES)
def repeat(x: WithAxes, times: Annotated[Shape, times_per_axis]) -> Array:
    return np.tile(x, times)


@specify.function(MOVES)
def repeat_interleave(
    x: WithAxes,
    times: Annotated[int, one_of(2, 1, 3, 0)],
    dim: AxisOrNone = None,
    output_size: Annotated[
        int | None, lambda pick, x, times, dim: one_way(pick, {"left out": None, "given": times * length_along(x, dim)})
    ] = None,
) -> Array:
    """`output_size` is only a hint."""
    return np.repeat(x, times, dim)


@specify.function(MOVES, name="repeat_interleave/each")
def repeat_each(
    x: WithAxes,
    times: Annotated[Array, times_per_entry],
    dim: AxisOrNone = None,
    output_size: Annotated[int | None, total_of_times] = None,
) -> Array:
    """`output_size` is only a hint."""
    return np.repeat(x, times, dim)


@specify.function(MOVES)
def flip(x: WithAxes, dims: Annotated[Axes, flipped_axes]) -> Array:
    return np.flip(x, dims if isinstance(dims, int) else tuple(dims))


@specify.function(MOVES)
def fliplr(x: Matrices) -> Array:
    return x[:, ::-1]


@specify.function(MOVES)
def flipud(x: WithAxes) -> Array:
    return x[::-1]


@specify.function(MOVES)
def roll(
    x: WithAxes,
    shift: Annotated[Axes, one_of(1, -7, 0, 60, [1, -2])],
    dim: Annotated[Axes | None, rolled_axes] = None,
) -> Array:
    return np.roll(x, shift, dim) if x.size else x.copy()


@specify.function(MOVES)
def rot90(
    x: Matrices, turns: Annotated[int, one_of(2, 3, 0, -1, 6)] = 1, dims: Annotated[Shape, turned_axes] = (0, 1)
) -> Array:
    return np.rot90(x, turns, (dims[0], dims[1]))


@specify.method(MOVES)
def clone(x: Formatted, memory_format: MemoryFormat = "preserve_format") -> Array:
    return x.copy()


@specify.method(MOVES)
def contiguous(x: Formatted, memory_format: MemoryFormat = "contiguous_format") -> Array:
    return x.copy()


@specify.function(f"{MOVES} as-asked", name="{filling}_like", each={"filling": ("zeros", "ones")})
def constant_like(
    x: Formatted, dtype: Dtype = None, memory_format: MemoryFormat = "preserve_format", *, filling: str = "zeros"
) -> Array:
    return np.full(x.shape, {"zeros": 0.0, "ones": 1.0}[filling])


# Every dtype holds these values, except that bool has True for all but 0.
@specify.function(f"{MOVES} as-asked")
def full_like(
    x: Formatted,
    fill_value: Annotated[int, one_of(3, 0, 127)],
    dtype: Dtype = None,
    memory_format: MemoryFormat = "preserve_format",
) -> Array:
    return np.full(x.shape, float(fill_value))


@specify.function(f"{MOVES} views", dtypes=COMPLEX)
def view_as_real(x: Tensor) -> Array:
    return np.stack([x.real, x.imag], -1)


@specify.function(f"{MOVES} views", dtypes=["float32", "float64"])
def view_as_complex(x: Annotated[Array, lambda S: real(*S, 2)]) -> Array:
    """The parts are assigned, since a product with 1j would carry a NaN into the other part."""
    result = np.empty(x.shape[:-1], np.result_type(x.dtype, np.complex128))
    result.real, result.imag = x[..., 0], x[..., 1]
    return result
