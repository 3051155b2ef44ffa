"""Functions that write elements by an index, a mask or a slice, and that combine those which meet in one place."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from tensorcase.model.dtypes import INEXACT
from tensorcase.operators import signature
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.positions import (
    Axis,
    Input,
    Rows,
    along_axis,
    as_rows,
    at_axis,
    combined,
    coordinates,
    distinct,
    index_shape,
    inside,
    quarters,
    written,
)
from tensorcase.operators.signature import Declared, Impossible, index, mask, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

STORES, ASSIGNS = "exact non-finite stores", "exact non-finite assigns"
ADDS, REDUCES = "non-finite stores", "selects truncates non-finite stores"


def scattered(pick: Pick, i: Declared, broadcasts: bool = False, scalar: bool = False) -> Declared:
    """Return the values that an index sends. Spare ones are ignored, and then no gradient is promised."""
    if broadcasts or pick("alike", "longer") == "alike":
        return real(*i.shape, scalar=scalar)
    return real(*(size + 1 for size in i.shape), grad=False)


def sent(x: Array, dim: int, i: Array, y: Array, broadcasts: bool = False) -> tuple[tuple[Array, ...], Array]:
    """Return the places in `x` that an index along one axis names, and the value for each."""
    if broadcasts:
        shape = list(x.shape)
        shape[dim] = i.shape[dim]
        return along_axis(np.broadcast_to(i, shape), dim), np.broadcast_to(y, shape)
    return along_axis(i, dim), y[tuple(map(slice, i.shape))] if np.ndim(y) else y


def rows_written(count: int, size: int, may_repeat: bool, narrow: bool = True) -> Declared:
    """Return an index into one axis. Which of several values a place keeps is undefined, unless they are combined."""
    if may_repeat:
        return index(count, below=size, narrow=narrow)
    return distinct(quarters(count, size), below=size, narrow=narrow)


def diagonal_values(shape: Sequence[int], offset: int, dim1: int, dim2: int) -> Declared:
    """Return the values for a diagonal of a tensor of this shape."""
    if dim1 % len(shape) == dim2 % len(shape):
        raise Impossible
    return real(*np.broadcast_to(False, shape).diagonal(offset, dim1, dim2).shape)


def with_diagonal(pick: Pick, m: int, n: int, offset: int) -> Declared:
    """Return a matrix, or a cube, which has only its main diagonal."""
    shape = pick("matrix", "tall", "cube")
    if shape == "cube" and offset:
        raise Impossible
    return real(*{"matrix": [m, n], "tall": [m + 2 * n, min(n, 5)], "cube": [min(n, 17)] * 3}[shape])


def slice_values(shape: Sequence[int], dim: int, start: int | None, end: int | None, step: int) -> Declared:
    """Return the values for a slice of one axis."""
    return real(*signature.put(shape, dim, len(range(shape[dim])[start:end:step])))


Whole = Annotated[Array, lambda S: real(*S)]
Matrix = Annotated[Array, lambda S2: real(*S2)]
Mask = Annotated[Array, lambda broadcast, S: mask(*broadcast(S))]
Spread = Annotated[Array, lambda pick, S1, dim, k: index(*index_shape(pick, S1, dim, k, False), below=S1[dim])]
Target = Annotated[Array, lambda S1, y: real(*S1, grad=y.grad)]
Scattered = Annotated[Array, lambda pick, i: scattered(pick, i)]
RowValues = Annotated[Array, lambda S1, dim, i: real(*signature.put(S1, dim, i.shape[0]))]
Coordinates = Annotated[Array, lambda pick, S2, k: coordinates(pick, S2, k)]
Updates = Annotated[Array, lambda S2, i: real(*i.shape[:-1], *S2[i.shape[-1] :])]
Number = Annotated[float, lambda number: number(2)]


@specify.function(STORES)
def scatter(
    x: Target,
    dim: Axis,
    i: Annotated[
        Array,
        lambda pick, S1, dim, k, broadcasts: distinct(
            *index_shape(pick, S1, dim, quarters(k, S1[dim]), broadcasts), below=S1[dim], axis=dim
        ),
    ],
    y: Annotated[Array, lambda pick, i, broadcasts: scattered(pick, i, broadcasts, scalar=True)],
    broadcasts: bool = True,
) -> Array:
    """Without `broadcasts`, an index with a shorter axis writes only to the start of the input's."""
    return written(x, *sent(x, dim, i, y, broadcasts))


@specify.function(ADDS, name="scatter/reduce")
def scatter_combining(
    x: Target,
    dim: Axis,
    i: Spread,
    y: Annotated[Array, lambda i: real(*i.shape, grad=False, scalar=True)],
    reduce: Literal["add", "multiply"],
) -> Array:
    """It has no derivative."""
    return combined(x, *sent(x, dim, i, y), "sum" if reduce == "add" else "prod")


@specify.function(ADDS)
def scatter_add(x: Target, dim: Axis, i: Spread, y: Scattered) -> Array:
    return combined(x, *sent(x, dim, i, y), "sum")


@specify.function(REDUCES)
def scatter_reduce(
    x: Target,
    dim: Axis,
    i: Spread,
    y: Scattered,
    reduce: Literal["sum", "prod", "mean", "amax", "amin"],
    include_self: bool = True,
) -> Array:
    return combined(x, *sent(x, dim, i, y), reduce, include_self)


@specify.function(REDUCES, name="put_along_axis/reduce")
def put_along_axis(
    x: Target,
    i: Annotated[
        Array, lambda pick, S1, dim, k, broadcasts: index(*index_shape(pick, S1, dim, k, broadcasts), below=S1[dim])
    ],
    y: Annotated[Array, lambda pick, i, broadcasts: scattered(pick, i, broadcasts)],
    dim: Axis,
    reduce: Literal["add", "mul", "mean", "amax", "amin", "multiply"],
    include_self: bool = True,
    broadcasts: bool = True,
) -> Array:
    usual_name = {"add": "sum", "mul": "prod", "multiply": "prod"}.get(reduce, reduce)
    return combined(x, *sent(x, dim, i, y, broadcasts), usual_name, include_self)


@specify.function(ADDS, name="scatter/rows")
def scatter_rows(
    x: Input,
    i: Annotated[Array, lambda S1, k, overwrite: rows_written(k, S1[0], not overwrite)],
    y: Annotated[Array, lambda S1, i: real(*i.shape, *S1[1:])],
    overwrite: bool = True,
) -> Array:
    """Without `overwrite`, a row becomes the sum of those that are sent to it."""
    return written(x, i, y) if overwrite else combined(x, i, y, "sum", include_self=False)


@specify.function(ADDS)
def scatter_nd_add(x: Matrix, i: Coordinates, y: Updates) -> Array:
    return combined(*as_rows(x, i), y, "sum").reshape(x.shape)


@specify.function("non-finite")
def scatter_nd(i: Coordinates, y: Updates, shape: Annotated[list[int], lambda S2: list(S2)]) -> Array:
    return combined(*as_rows(np.zeros(shape), i), y, "sum").reshape(shape)


@specify.function(ADDS)
def index_add(x: Input, dim: Axis, i: Rows, y: RowValues, alpha: Annotated[int, one_of(2, 0)] = 1) -> Array:
    return combined(x, at_axis(x, dim, i), alpha * y, "sum")


@specify.function(ADDS, name="index_add/scaled", dtypes=INEXACT)
def index_add_scaled(x: Input, dim: Axis, i: Rows, y: RowValues, alpha: Annotated[float, one_of(-0.375, -1)]) -> Array:
    """These factors have no meaning for some integer dtypes."""
    return combined(x, at_axis(x, dim, i), alpha * y, "sum")


@specify.function(STORES)
def index_copy(
    x: Input, dim: Axis, i: Annotated[Array, lambda S1, dim, k: rows_written(k, S1[dim], False)], y: RowValues
) -> Array:
    return written(x, at_axis(x, dim, i), y)


@specify.function("exact non-finite truncates")
def index_fill(x: Input, dim: Axis, i: Rows, value: Number) -> Array:
    return written(x, at_axis(x, dim, i), value)


@specify.function(REDUCES)
def index_reduce(
    x: Input,
    dim: Axis,
    i: Rows,
    y: RowValues,
    reduce: Literal["prod", "mean", "amax", "amin"],
    include_self: bool = True,
) -> Array:
    return combined(x, at_axis(x, dim, i), y, reduce, include_self)


@specify.function(ADDS)
def index_put(
    x: Input,
    i: Annotated[Array, lambda S1, k, accumulate: rows_written(k, S1[0], accumulate, narrow=False)],
    y: Annotated[Array, lambda broadcast, S1, i: real(*broadcast([*i.shape, *S1[1:]]))],
    accumulate: bool = False,
) -> Array:
    return combined(x, i, y, "sum") if accumulate else written(x, i, y)


@specify.function(ADDS, name="index_put/pair")
def index_put_pair(
    x: Matrix,
    i: Annotated[Array, lambda S2, k, accumulate: rows_written(k, S2[0], accumulate, narrow=False)],
    j: Annotated[Array, lambda broadcast, S2, i: index(*broadcast(i.shape), below=S2[1], signed=True, narrow=False)],
    y: Annotated[Array, lambda broadcast, S2, i: real(*broadcast([*i.shape, *S2[2:]]))],
    accumulate: bool = False,
) -> Array:
    return combined(x, (i, j), y, "sum") if accumulate else written(x, (i, j), y)


@specify.function(ADDS, name="index_put/mask")
def index_put_mask(
    x: Matrix,
    m: Annotated[Array, lambda pick, S2: mask(*S2[: pick(1, 2)], dtypes=["bool"])],
    y: Annotated[Array, lambda broadcast, S2, m: real(*broadcast(S2[len(m.shape) :]))],
    accumulate: bool = False,
) -> Array:
    return written(x, m, x[m] + y if accumulate else y)


@specify.method(ADDS)
def put(
    x: Input,
    i: Annotated[Array, lambda S1, k, accumulate: rows_written(k, math.prod(S1), accumulate)],
    y: Annotated[Array, lambda pick, i: real(*i.shape, *pick([], [1]))],
    accumulate: bool = False,
) -> Array:
    flat = combined(x.ravel(), i, y.ravel(), "sum") if accumulate else written(x.ravel(), i, y.ravel())
    return flat.reshape(x.shape)


@specify.function(STORES)
def select_scatter(
    x: Input,
    y: Annotated[Array, lambda S1, dim: real(*np.delete(S1, dim).tolist())],
    dim: Axis,
    position: Annotated[int, lambda pick, S1, dim: inside(pick, S1[dim])],
) -> Array:
    return written(x, at_axis(x, dim, position), y)


@specify.function(STORES)
def slice_scatter(
    x: Input,
    y: Annotated[Array, lambda S1, dim, start, end, step: slice_values(S1, dim, start, end, step)],
    dim: Axis,
    start: Annotated[int | None, one_of(0, 1, -2, None, 99, -99)],
    end: Annotated[int | None, one_of(99, -1, 2, 0, None)],
    step: Annotated[int, one_of(2, 1, 3)],
) -> Array:
    return written(x, at_axis(x, dim, slice(start, end, step)), y)


@specify.function(STORES)
def diagonal_scatter(
    x: Matrix,
    y: Annotated[Array, lambda S2, offset, dim1, dim2: diagonal_values(S2, offset, dim1, dim2)],
    offset: Annotated[int, one_of(1, -1, -2, 99)] = 0,
    dim1: Annotated[int, one_of(-1, -2)] = 0,
    dim2: Annotated[int, one_of(0, -1)] = 1,
) -> Array:
    places = np.arange(x.size).reshape(x.shape).diagonal(offset, dim1, dim2)
    return written(x.ravel(), places, y).reshape(x.shape)


@specify.method(STORES)
def masked_fill(x: Whole, m: Mask, y: Annotated[int, one_of(2, 0)]) -> Array:
    return np.where(m, y, x)


@specify.method(STORES, name="masked_fill/tensor")
def masked_fill_tensor(x: Whole, m: Mask, y: Annotated[Array, lambda: real()]) -> Array:
    return np.where(m, y, x)


@specify.method(STORES)
def masked_scatter(
    x: Input,
    m: Annotated[Array, lambda broadcast, S1: mask(*broadcast(S1))],
    y: Annotated[Array, lambda pick, S1: real(*S1) if pick("alike", "flat") == "alike" else real(math.prod(S1) + 1)],
) -> Array:
    chosen = np.broadcast_to(m, x.shape)
    return written(x, chosen, y.ravel()[: chosen.sum()])


@specify.method(ASSIGNS, call="fill_")
def fill(x: Whole, value: Annotated[int, one_of(2, 0)]) -> Array:
    return np.full_like(x, value)


@specify.method(ASSIGNS, call="zero_")
def zero(x: Whole) -> Array:
    return np.zeros_like(x)


@specify.method(f"{ASSIGNS} truncates", call="fill_diagonal_")
def fill_diagonal(
    x: Annotated[Array, with_diagonal], value: Number, offset: Annotated[int, one_of(1, -1, 99)] = 0, wrap: bool = False
) -> Array:
    """With `wrap`, the diagonal of a tall matrix starts again, after one row that has none of it."""
    rows, columns, *others = np.indices(x.shape)
    if wrap and offset:
        raise ValueError("only the main diagonal has a usual way to wrap")
    if wrap:
        rows = rows % (x.shape[1] + 1)
    chosen = columns - rows == offset
    for positions in others:
        chosen &= positions == rows
    return np.where(chosen, value, x)


@specify.method(ASSIGNS, call="copy_")
def copy(x: Whole, y: Annotated[Array, lambda broadcast, S: real(*broadcast(S))]) -> Array:
    return np.array(np.broadcast_to(y, x.shape))


@specify.method(ASSIGNS)
def assign(x: Whole, y: Annotated[Array, lambda S: real(*S, grad=False)]) -> Array:
    return np.array(y)


@specify.function(
    "selects truncates",
    name="segment_{reduce}",
    call="geometric.segment_{reduce}",
    each={"reduce": ("sum", "mean", "max", "min")},
)
def segment(
    x: Input,
    i: Annotated[
        Array, lambda pick, S1: tensor(f"np.floor(np.sort(U) * {pick(2, 1, 7)})", S1[0], dtypes=["int64", "int32"])
    ],
    *,
    reduce: str = "sum",
) -> Array:
    counts = np.bincount(i)
    if not i.size or (reduce != "sum" and not counts.all()):
        raise ValueError("a segment is empty, or there is none")
    usual_name = {"max": "amax", "min": "amin"}.get(reduce, reduce)
    return combined(np.zeros((len(counts), *x.shape[1:])), i, x, usual_name, include_self=False)
