"""The rarer products of vectors and matrices, and the norm that takes either."""

import math
from typing import Annotated, Any

import numpy as np

from tensorcase.model.dtypes import INEXACT
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.matrices import side_of
from tensorcase.operators.families.rare_decompositions import Batch, conjugate_transpose
from tensorcase.operators.signature import Declared, Impossible, put, real, unit

specify = Family()
SPECIFICATIONS = specify.specifications

Order = float | str | None
Axes = int | list[int] | None

OF_BOTH = (1, 2, math.inf, -math.inf, -1, -2)  # orders of a norm
SPECTRAL = ("nuc", 2, -2)


def _reflectors(pick: Pick, B: Batch, n: int) -> Declared:
    """Return Householder vectors as columns. Large values are drawn only for a few, since their product grows.

    Those may make a reflector singular, where no gradient is promised.
    """
    values = pick("small values", "any values")
    side = min(n, 8 if values == "small values" else 3)
    forms = {"square": (side, side), "tall": (side + 2, side), "wide": (side, side + 1)}
    shape = [*B, *forms[pick(*forms)]]
    return unit(*shape) if values == "small values" else real(*shape, grad=False)


def _scalars(x: Declared) -> Declared:
    """Return a factor for each Householder vector."""
    *batch, rows, columns = x.shape
    return Declared([*batch, min(rows, columns)], x.domain, grad=x.grad)


def _order(pick: Pick, S1: Batch, dim: Axes) -> Any:
    """Return an order that applies to these axes. Without axes, the operand's rank tells a vector from a matrix."""
    count = len(S1) if dim is None else 1 if isinstance(dim, int) else len(dim)
    if count > 2:
        return None
    return pick(None, *OF_BOTH, *((0, 3, 0.5) if count == 1 else ("fro", "nuc")))


def _norm_axes(pick: Pick, S1: Batch) -> Any:
    """Return the axis of vectors, the two axes of matrices, or None."""
    return pick(None, -1, 0, [-1], *([[-2, -1], [-1, 0]] if len(S1) > 1 else []))


def _norm_input(S1: Batch, ord: Order, dim: Axes) -> Declared:
    """Return vectors or matrices. A count has no gradient, and a long matrix would take long to decompose."""
    axes = range(len(S1)) if dim is None else [dim] if isinstance(dim, int) else dim
    if len(axes) == 2 and ord in SPECTRAL and max(S1[axis] for axis in axes) > 130:
        raise Impossible
    return real(*S1, grad=ord != 0)


@specify.function(dtypes=INEXACT)
def ormqr(
    x: Annotated[Array, _reflectors],
    tau: Annotated[Array, _scalars],
    y: Annotated[Array, lambda x, B, k, left: real(*B, x.shape[-2], k) if left else real(*B, k, x.shape[-2])],
    left: bool = True,
    transpose: bool = False,
) -> Array:
    identity = np.eye(x.shape[-2])
    vectors = np.tril(x, -1) + np.eye(*x.shape[-2:])
    product = identity
    for number in range(tau.shape[-1]):
        vector = vectors[..., number, None]
        product = product @ (identity - tau[..., number, None, None] * vector * conjugate_transpose(vector))
    if transpose:
        product = conjugate_transpose(product)
    return np.asarray(product @ y if left else y @ product)


@specify.function(name="cross/linalg", call="linalg.cross")
def cross(
    x: Annotated[Array, lambda S1, dim: real(*put(S1, dim, 3))],
    y: Annotated[Array, lambda pick, S1, dim: real(*put(S1 if pick(True, False) else [1] * len(S1), dim, 3))],
    dim: Annotated[int, lambda pick, S1: pick(-1, 0, *([1, -2] if len(S1) > 1 else []))] = -1,
) -> Array:
    return np.cross(x, y, axis=dim)


@specify.function(name="vander/linalg", call="linalg.vander")
def vander(
    x: Annotated[Array, lambda B, n, columns: real(*B, n if columns else min(n, 8))],
    columns: Annotated[int | None, one_of(3, 2, 6)] = None,
) -> Array:
    return np.asarray(x[..., None] ** np.arange(columns or x.shape[-1]))


@specify.function()
def chain_matmul(
    x: Annotated[Array, lambda m, n: real(m, side_of(n))],
    y: Annotated[Array, lambda n: real(side_of(n), side_of(n))],
    repeats: Annotated[int, one_of(1, 3)] = 2,
    z: Annotated[Array, lambda n, k: real(side_of(n), k)] | None = None,
) -> Array:
    """The chain is `x`, then `y` so many times, then `z`."""
    product = x @ np.linalg.matrix_power(y, repeats)
    return np.asarray(product if z is None else product @ z)


@specify.function("compound selects casts as-asked", name="norm/linalg", call="linalg.norm")
def norm(
    x: Annotated[Array, _norm_input],
    ord: Annotated[Any, _order] = None,
    dim: Annotated[Any, _norm_axes] = None,
    keepdim: bool = False,
    dtype: Annotated[str | None, one_of("float64", "float32")] = None,
    *,
    flattens: bool = False,
) -> Array:
    """With `flattens`, a matrix whose axes are not named is taken for one vector."""
    if dtype and np.iscomplexobj(x):
        raise ValueError("a real dtype cannot hold the operand")
    if not x.size and ord not in (None, "fro"):
        raise ValueError("only a sum of squares is defined alike everywhere for no elements")
    if flattens and dim is None and not isinstance(ord, str):
        return np.reshape(np.linalg.norm(x.ravel(), ord), [1] * x.ndim if keepdim else [])
    return np.asarray(np.linalg.norm(x, ord, tuple(dim) if isinstance(dim, list) else dim, keepdim))
