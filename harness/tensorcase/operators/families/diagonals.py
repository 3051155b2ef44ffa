"""Operators that take or build diagonals and triangles, and those that make a grid of two vectors."""

from typing import Annotated, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.shapes import MOVES, Matrices, axes_of, one_way, other_axis
from tensorcase.operators.signature import Declared, real

specify = Family()
SPECIFICATIONS = specify.specifications

LONGEST_DIAGONAL = 67  # of a matrix that is built, whose size is the square of that


def vector_or_matrix(pick: Pick, n: int, m: int) -> Declared:
    """Return a diagonal, or a matrix that has one."""
    length = min(n, LONGEST_DIAGONAL)
    return real(*one_way(pick, {"vector": [length], "square": [length, length], "oblong": [m, n]}))


def diagonal_positions(length: int, offset: int) -> tuple[Array, Array]:
    """Return the rows and the columns of a diagonal's entries."""
    return np.arange(length) + max(-offset, 0), np.arange(length) + max(offset, 0)


Offset = Annotated[int, one_of(1, -1, 2, -7)]
FirstAxis = Annotated[int, lambda pick, S2: pick(*axes_of(len(S2), 0))]
SecondAxis = Annotated[int, lambda pick, S2, dim1: other_axis(pick, len(S2), 1, dim1)]
FirstVector = Annotated[Array, lambda m: real(m)]
SecondVector = Annotated[Array, lambda n: real(n)]


@specify.function("exact non-finite")
def tril(x: Matrices, offset: Offset = 0) -> Array:
    return np.tril(x, offset)


@specify.function("exact non-finite")
def triu(x: Matrices, offset: Offset = 0) -> Array:
    return np.triu(x, offset)


@specify.function(MOVES)
def diag(
    x: Annotated[Array, vector_or_matrix], offset: Offset = 0, padding_value: Annotated[int, one_of(2)] = 0
) -> Array:
    if x.ndim == 2:
        return np.diagonal(x, offset)
    matrix = np.full([len(x) + abs(offset)] * 2, padding_value, x.dtype)
    matrix[diagonal_positions(len(x), offset)] = x
    return matrix


@specify.function(MOVES)
def diagflat(x: Annotated[Array, lambda S: real(*(min(size, 4) for size in S[-3:]))], offset: Offset = 0) -> Array:
    return diag(x.ravel(), offset)


@specify.function(MOVES)
def diagonal(x: Matrices, offset: Offset = 0, dim1: FirstAxis = 0, dim2: SecondAxis = 1) -> Array:
    return np.diagonal(x, offset, dim1, dim2)


@specify.function(MOVES)
def diag_embed(
    x: Annotated[Array, lambda B, n: real(*B, min(n, 33))],
    offset: Offset = 0,
    dim1: Annotated[int, lambda pick, x: pick(*axes_of(len(x.shape) + 1, -2))] = -2,
    dim2: Annotated[int, lambda pick, x, dim1: other_axis(pick, len(x.shape) + 1, -1, dim1)] = -1,
) -> Array:
    side = x.shape[-1] + abs(offset)
    matrices = np.zeros((*x.shape[:-1], side, side), x.dtype)
    rows, columns = diagonal_positions(x.shape[-1], offset)
    matrices[..., rows, columns] = x
    return np.moveaxis(matrices, (-2, -1), (dim1, dim2))


@specify.function(MOVES)
def block_diag(
    x: Annotated[Array, lambda pick, m, n: real(*[m, n][: pick(2, 1, 0)])],
    y: Annotated[Array, lambda pick, k: real(*[min(k, LONGEST_DIAGONAL), 2][: pick(2, 1, 0)])],
) -> Array:
    x, y = np.atleast_2d(x, y)
    right, left = np.zeros((x.shape[0], y.shape[1])), np.zeros((y.shape[0], x.shape[1]))
    return np.vstack([np.hstack([x, right]), np.hstack([left, y])])


@specify.function(MOVES)
def cartesian_prod(x: FirstVector, y: SecondVector) -> Array:
    return np.stack([np.repeat(x, len(y)), np.tile(y, len(x))], -1)


@specify.function(MOVES)
def meshgrid(x: FirstVector, y: SecondVector, indexing: Literal["ij", "xy"] = "ij") -> list[Array]:
    return list(np.meshgrid(x, y, indexing=indexing))
