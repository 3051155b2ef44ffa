"""The rarer ways to invert a matrix and to solve linear systems. One that takes factors is given those of `x`."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from tensorcase.model.dtypes import INEXACT
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.matrices import side_of
from tensorcase.operators.families.rare_decompositions import (
    Batch,
    Invertible,
    conjugate_transpose,
    definite,
    mirrored,
    no_errors,
)
from tensorcase.operators.signature import Declared, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications


def right_sides(pick: Pick, x: Declared, k: int, left: bool = True) -> Declared:
    """Return the right-hand sides of systems, with a batch that broadcasts against theirs."""
    *batch, _, side = x.shape
    batches = {"same batch": batch, "a batch of 1": [1] * len(batch), "one more batch axis": [2, *batch]}
    return real(*batches[pick(*batches)], *([side, k] if left else [k, side]))


def _vectors_or_sides(pick: Pick, x: Declared, k: int, left: bool) -> Declared:
    """Return right-hand sides, which may be one vector for each system."""
    if left and pick("matrices", "vectors") == "vectors":
        return real(*x.shape[:-1])
    return right_sides(pick, x, k, left)


def _symmetric(pick: Pick, B: Batch, n: int) -> Declared:
    """Return symmetric matrices. Those whose antidiagonal dominates need pivots of two rows."""
    side = side_of(n)
    if pick("definite", "indefinite") == "definite":
        return definite(B, side)
    return tensor(f"U + np.swapaxes(U, -1, -2) + {4 * side} * np.eye({side})[::-1]", *B, side, side)


def _triangular(pick: Pick, B: Batch, n: int, upper: bool, unitriangular: bool) -> Declared:
    """Return matrices that are well conditioned in one triangle. The other may hold anything."""
    side = side_of(n)
    if unitriangular and side <= 4:  # it cannot be singular, and is too small for its inverse to grow much
        return real(*B, side, side)
    values = f"U / {max(side, 1)}" if unitriangular else "U"
    if pick("triangular", "full") == "triangular":
        values = f"np.triu({values})" if upper else f"np.tril({values})"
    return tensor(f"{values} + {side} * np.eye({side})", *B, side, side)


def _factors(m: int, n: int, count: int) -> list[int]:
    """Return this many sizes, whose product is the same for any count."""
    first, second = min(m, 5), min(n, 6)
    return [[first * second], [first, second], [first, 1, second]][count - 1]


def _tensor_system(outer: Sequence[int], inner: Sequence[int], dims: Sequence[int] | None = None) -> Declared:
    """Return a tensor that is a dominant matrix from its `outer` axes to its `inner` ones, once `dims` are last."""
    size, shape = math.prod(outer), [*outer, *inner]
    diagonal = f"np.eye({size}).reshape({shape})"
    if dims:
        diagonal = f"np.moveaxis({diagonal}, {list(range(-len(dims), 0))}, {dims})"
        shape = list(np.moveaxis(np.empty(shape), range(-len(dims), 0), dims).shape)
    return tensor(f"2 * U - 1 + {size + 1} * {diagonal}", *shape)


RightSides = Annotated[Array, lambda pick, x, k: right_sides(pick, x, k)]


def solution(x: Array, y: Array, left: bool = True) -> Array:
    """Return the matrices that give `y` when `x` multiplies them from the left, or else from the right."""
    inverse = np.linalg.inv(x)
    return np.asarray(inverse @ y if left else y @ inverse)


@specify.function(call="linalg.inv_ex", dtypes=INEXACT)
def inv_ex(x: Invertible, check_errors: bool = False) -> tuple[Array, Array]:
    return np.linalg.inv(x), no_errors(x)


@specify.function(call="linalg.solve_ex", dtypes=INEXACT)
def solve_ex(
    x: Invertible, y: Annotated[Array, _vectors_or_sides], left: bool = True, check_errors: bool = False
) -> tuple[Array, Array]:
    solved = solution(x, y[..., None])[..., 0] if y.ndim == x.ndim - 1 else solution(x, y, left)
    return solved, no_errors(x)


@specify.function(dtypes=INEXACT)
def lu_solve(
    x: Invertible, y: Annotated[Array, right_sides], left: bool = True, trans: Literal["N", "C", "T"] = "N"
) -> Array:
    """As in LAPACK, `trans` asks for the matrix itself, its conjugate transpose or its transpose."""
    return solution({"N": x, "C": conjugate_transpose(x), "T": np.swapaxes(x, -1, -2)}[trans], y, left)


@specify.function(name="lu_solve/old", dtypes=INEXACT)
def old_lu_solve(x: Invertible, y: RightSides) -> Array:
    return solution(x, y)


@specify.function("own-gradient", dtypes=INEXACT)
def ldl_solve(x: Annotated[Array, _symmetric], y: RightSides, hermitian: bool = False) -> Array:
    return solution(mirrored(x, hermitian), y)


@specify.function(dtypes=INEXACT)
def triangular_solve(
    x: Annotated[Array, _triangular],
    y: RightSides,
    upper: bool = True,
    transpose: bool = False,
    unitriangular: bool = False,
) -> Array:
    triangle = np.triu(x) if upper else np.tril(x)
    if unitriangular:
        triangle = np.where(np.eye(x.shape[-1]), 1, triangle)
    return solution(np.swapaxes(triangle, -1, -2) if transpose else triangle, y)


@specify.function(call="linalg.tensorinv", dtypes=INEXACT)
def tensorinv(
    x: Annotated[Array, lambda pick, m, n, ind: _tensor_system(_factors(m, n, ind), _factors(m, n, pick(2, 1))[::-1])],
    ind: Annotated[int, one_of(1, 3)] = 2,
) -> Array:
    return np.linalg.tensorinv(x, ind)


@specify.function(call="linalg.tensorsolve", dtypes=INEXACT)
def tensorsolve(
    x: Annotated[Array, lambda pick, m, n, y, dims: _tensor_system(y.shape, _factors(m, n, pick(2, 1))[::-1], dims)],
    y: Annotated[Array, lambda pick, m, n: real(*_factors(m, n, pick(2, 1)))],
    dims: Annotated[list[int] | None, one_of([0], [1, 0], [-2], [-1])] = None,
) -> Array:
    return np.linalg.tensorsolve(np.moveaxis(x, dims, range(-len(dims), 0)) if dims else x, y)
