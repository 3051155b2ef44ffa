"""Functions that read elements by an index or a mask, or that find the indices."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.positions import (
    Axis,
    Input,
    Rows,
    along_axis,
    as_rows,
    coordinates,
    index_shape,
)
from tensorcase.operators.signature import Declared, index, mask, put, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

READS = "exact non-finite"


def taken_along(pick: Pick, shape: Sequence[int], dim: int | None, length: int, broadcasts: bool) -> Declared:
    """Return the index of `take_along_dim`. If it broadcasts, it may be the longer where the input has one entry."""
    if dim is None:
        return index(length, below=math.prod(shape))
    sizes = index_shape(pick, shape, dim, length, broadcasts)
    if broadcasts and 1 in shape:
        sizes = put([2 if size == 1 else own for size, own in zip(shape, sizes, strict=True)], dim, length)
    return index(*sizes, below=shape[dim])


Matrix = Annotated[Array, lambda m, n: real(m, n)]
Searched = Annotated[Array, lambda S1: real(*S1, grad=False)]
Gathered = Annotated[Array, lambda pick, S1, dim, k: index(*index_shape(pick, S1, dim, k, False), below=S1[dim])]


@specify.function(READS)
def index_select(x: Input, dim: Axis, i: Rows) -> Array:
    return x.take(i, dim)


@specify.function(READS, name="gather/rows")
def gather_rows(
    x: Input, i: Annotated[Array, lambda pick, S1, dim, k: index(*[k][: pick(1, 0)], below=S1[dim])], dim: Axis
) -> Array:
    return x.take(i, dim)


@specify.function(READS)
def gather(x: Input, dim: Axis, i: Gathered) -> Array:
    return x[along_axis(i, dim)]


@specify.function(f"{READS} eager", name="gather/sparse")
def gather_sparsely(x: Input, dim: Axis, i: Gathered, sparse_grad: Annotated[bool, one_of(True, False)]) -> Array:
    return x[along_axis(i, dim)]


@specify.function(READS)
def take_along_dim(
    x: Input,
    i: Annotated[Array, lambda pick, S1, dim, k, broadcasts: taken_along(pick, S1, dim, k, broadcasts)],
    dim: Annotated[int | None, lambda pick, S1: pick(-1, *range(len(S1)), None)],
    broadcasts: bool = True,
) -> Array:
    """Without `broadcasts`, an index with a shorter axis reads only the start of the input's."""
    if dim is None:
        return x.take(i.ravel())
    return np.take_along_axis(x, i, dim) if broadcasts else x[along_axis(i, dim)]


@specify.function(READS)
def take(
    x: Input,
    i: Annotated[
        Array, lambda S1, B, k, mode: index(*B, k, below=math.prod(S1) * (1 if mode == "raise" else 3), signed=True)
    ],
    mode: Literal["raise", "wrap", "clip"] = "raise",
) -> Array:
    return x.take(i, mode=mode)


@specify.function(READS)
def gather_nd(
    x: Annotated[Array, lambda S2: real(*S2)], i: Annotated[Array, lambda pick, S2, k: coordinates(pick, S2, k)]
) -> Array:
    rows, positions = as_rows(x, i)
    return rows[positions]


@specify.function(READS)
def index_sample(x: Matrix, i: Annotated[Array, lambda m, n, k: index(m, k, below=n)]) -> Array:
    return np.take_along_axis(x, i, 1)


@specify.function(READS)
def multiplex(
    x: Matrix, y: Matrix, i: Annotated[Array, lambda m: tensor("np.round(U)", m, 1, dtypes=["int32", "int64"])]
) -> Array:
    return np.where(i, y, x)


@specify.function(READS)
def masked_select(
    x: Annotated[Array, lambda broadcast, S: real(*broadcast(S))],
    m: Annotated[Array, lambda broadcast, S: mask(*broadcast(S))],
) -> Array:
    values, chosen = np.broadcast_arrays(x, m)
    return values[chosen]


@specify.function(READS)
def nonzero(x: Searched, as_tuple: bool = False) -> Array | tuple[Array, ...]:
    return np.nonzero(x) if as_tuple else np.argwhere(x)


@specify.function(READS)
def argwhere(x: Searched) -> Array:
    return np.argwhere(x)
