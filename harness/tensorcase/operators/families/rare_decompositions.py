"""The rarer decompositions of matrices. Each is compared in its unique parts, or by a reconstruction."""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
import scipy

from tensorcase.model.dtypes import INEXACT
from tensorcase.operators.definition import Array, Family, Pick
from tensorcase.operators.families import matrices
from tensorcase.operators.families.matrices import side_of
from tensorcase.operators.signature import Declared, Impossible, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

Batch = Sequence[int]

MOST_MATRICES = 5000  # for a function that takes one at a time
RECONSTRUCTION = 1e-6  # its error is a share of the matrix's norm, and not of each element


def dominant(batch: Batch, rows: int, columns: int, shift: int = 0, grad: bool = True) -> Declared:
    """Return well-conditioned matrices. Each column's pivot is `shift` rows below the diagonal, and stands out."""
    pivots = f"np.eye({rows}, {columns})"
    if shift:
        pivots = f"np.roll({pivots}, {shift}, 0)"
    return tensor(f"2 * U - 1 + {max(rows, columns) + 1} * {pivots}", *batch, rows, columns, grad=grad)


def definite(batch: Batch, side: int) -> Declared:
    """Return symmetric matrices that are positive definite."""
    return tensor(matrices.definite(side), *batch, side, side)


def _sides(pick: Pick, n: int) -> tuple[int, int]:
    """Return the rows and columns of a matrix of any form."""
    side = side_of(n)
    forms = {"tall": (side + 2, side), "square": (side, side), "wide": (side, side + 2)}
    return forms[pick(*forms)]


def _shift(pick: Pick) -> int:
    """Return how far below the diagonal the pivots are."""
    return int(pick("pivots off the diagonal", "pivots on the diagonal") == "pivots off the diagonal")


def _separated(pick: Pick, B: Batch, n: int) -> Declared:
    """Return square matrices whose eigenvalues are far apart. Skew neighbours of the diagonal make some complex."""
    side = side_of(n)
    formula = f"(2 * U - 1) / {max(side, 1)} + np.diag(3 * np.arange({side}) + 3)"
    if pick("real eigenvalues", "complex eigenvalues") == "complex eigenvalues":
        formula += f" + {3 * side} * (np.eye({side}, k=1) - np.eye({side}, k=-1))"
    return tensor(formula, *B, side, side)


def _graded(pick: Pick, B: Batch, n: int) -> Declared:
    """Return matrices of any form whose singular values are far apart."""
    rows, columns = _sides(pick, n)
    diagonal = f"np.eye({rows}, {columns}) * (3 * np.arange({columns}) + 3)"
    return tensor(f"(2 * U - 1) / {max(rows, columns, 1)} + {diagonal}", *B, rows, columns)


def _spoilt(pick: Pick, B: Batch, n: int, factor: int) -> Declared:
    """Return definite matrices, but for one column that is scaled by a factor. With -1 only its diagonal is."""
    side = side_of(n)
    column = f"(np.arange({side}) == {pick(side // 2, 0, side - 1)})"
    place = f"np.diag({column})" if factor else column
    return tensor(f"({definite(B, side).domain}) * np.where({place}, {factor}, 1)", *B, side, side, grad=False)


def _packed_input(pick: Pick, B: Batch, n: int, unpack_data: bool, unpack_pivots: bool) -> Declared:
    """Return matrices whose factors are to be unpacked. A permutation alone has no gradient."""
    if not (unpack_data or unpack_pivots):
        raise Impossible
    return dominant(B, *_sides(pick, n), _shift(pick), grad=unpack_data)


Invertible = Annotated[Array, lambda pick, B, n: dominant(B, side_of(n), side_of(n), _shift(pick))]
Singular = Annotated[Array, lambda pick, B, n: _spoilt(pick, B, n, 0)]
Pivoted = Annotated[Array, lambda pick, B, n: dominant(B, *_sides(pick, n), _shift(pick))]
Definite = Annotated[Array, lambda B, n: definite(B, side_of(n))]


def each_matrix(function: Callable[[Array], Sequence[Array]], x: Array) -> list[Array]:
    """Return the results of a function of one matrix, for a batch."""
    if not 0 < x.size <= MOST_MATRICES * x.shape[-2] * x.shape[-1]:
        raise ValueError("there are no elements, or too many matrices to take one at a time")
    answers = [function(matrix) for matrix in x.reshape((-1, *x.shape[-2:]))]
    return [np.reshape(parts, (*x.shape[:-2], *parts[0].shape)) for parts in zip(*answers)]


def conjugate_transpose(x: Array) -> Array:
    """Return each matrix's adjoint."""
    return np.swapaxes(x, -1, -2).conj()


def no_errors(x: Array) -> Array:
    """Return LAPACK's code of success for each matrix."""
    return np.zeros(x.shape[:-2], int)


def first_position(flags: Array) -> Array:
    """Return the first true position along the last axis, counted from 1, or 0 if there is none."""
    return np.where(flags.any(-1), flags.argmax(-1) + 1, 0)


@specify.function("own-gradient", call="linalg.cholesky_ex", dtypes=INEXACT)
def cholesky_ex(x: Definite, upper: bool = False, check_errors: bool = False) -> tuple[Array, Array]:
    lower = np.linalg.cholesky(x)
    return conjugate_transpose(lower) if upper else lower, no_errors(x)


@specify.function(name="cholesky_ex/info", dtypes=INEXACT)
def cholesky_error(x: Annotated[Array, lambda pick, B, n: _spoilt(pick, B, n, -1)], upper: bool = False) -> Array:
    """The order of the first leading minor that is not positive. In a dominant matrix, the diagonal decides that."""
    return first_position(np.diagonal(x, 0, -2, -1).real <= 0)


@specify.function(call="linalg.lu_factor_ex", dtypes=INEXACT)
def lu_factor_ex(x: Pivoted, check_errors: bool = False) -> tuple[Array, Array, Array]:
    packed, pivots = each_matrix(scipy.linalg.lu_factor, x)
    return packed, pivots + 1, no_errors(x)


@specify.function(name="{function}/info", each={"function": ("lu_factor_ex", "inv_ex")}, dtypes=INEXACT)
def lu_error(x: Singular, *, function: str = "") -> Array:
    """The position of the first pivot that is 0. Elimination leaves a column of zeros as it is."""
    return first_position((x == 0).all(-2))


@specify.function(name="lu/factors", call="linalg.lu", dtypes=INEXACT)
def lu_factors(x: Pivoted) -> list[Array]:
    return each_matrix(scipy.linalg.lu, x)


@specify.function(dtypes=INEXACT)
def lu_unpack(
    x: Annotated[Array, _packed_input], unpack_data: bool = True, unpack_pivots: bool = True
) -> list[Array | None]:
    """`x` is factorised first. What is not unpacked is not compared."""
    permutation, lower, upper = lu_factors(x)
    return [permutation if unpack_pivots else None, *([lower, upper] if unpack_data else [])]


def mirrored(x: Array, hermitian: bool) -> Array:
    """Return the symmetric or Hermitian matrices that have this lower triangle."""
    upper = np.swapaxes(np.tril(x, -1), -1, -2)
    return np.tril(x) + (upper.conj() if hermitian else upper)


@specify.function("own-gradient", call="linalg.ldl_factor", dtypes=INEXACT)
def ldl_factor(x: Definite, hermitian: bool = False) -> tuple[Array, Array]:
    """A dominant diagonal needs no pivoting. Elimination leaves L below the diagonal, and D on it."""
    rest, side = mirrored(x, hermitian), x.shape[-1]
    for k in range(side):
        rest[..., k + 1 :, k] /= rest[..., k, k, None]
        rest[..., k + 1 :, k + 1 :] -= rest[..., k + 1 :, k, None] * rest[..., k, None, k + 1 :]
    packed = np.tril(rest)
    return packed, np.broadcast_to(np.arange(side) + 1, x.shape[:-1])


@specify.function("own-gradient", call="linalg.ldl_factor_ex", dtypes=INEXACT)
def ldl_factor_ex(x: Definite, hermitian: bool = False, check_errors: bool = False) -> tuple[Array, ...]:
    return (*ldl_factor(x, hermitian), no_errors(x))


@specify.function(dtypes=INEXACT)
def eig(x: Invertible) -> Array:
    """The sum of the eigenvalues, which come in any order."""
    return np.asarray(np.trace(x, 0, -2, -1))


@specify.function(name="eig/vectors", dtypes=INEXACT, precision=RECONSTRUCTION)
def eig_reconstructed(x: Annotated[Array, _separated]) -> Array:
    """The matrix that has these eigenvalues and eigenvectors."""
    return x + 0


@specify.function(name="svd/old", dtypes=INEXACT)
def singular_values(
    x: Annotated[Array, lambda pick, B, n, compute_uv: dominant(B, *_sides(pick, n), grad=compute_uv)],
    some: bool = True,
    compute_uv: bool = True,
) -> Array:
    """A gradient is promised only with the vectors."""
    return np.asarray(np.linalg.svd(x, compute_uv=False))


@specify.function(name="svd/old_vectors", dtypes=INEXACT, precision=RECONSTRUCTION)
def svd_reconstructed(x: Annotated[Array, _graded], some: bool = True) -> tuple[Array, int, int]:
    """The product of the three factors, and the numbers of left and right vectors."""
    rows, columns = x.shape[-2:]
    return x + 0, min(rows, columns) if some else rows, min(rows, columns) if some else columns


@specify.function(name="polar/matrix", call="linalg.polar", dtypes=INEXACT)
def polar(
    x: Annotated[Array, lambda pick, B, n: dominant(B, side_of(n) + pick(2, 0), side_of(n), _shift(pick))],
) -> list[Array]:
    return each_matrix(scipy.linalg.polar, x)


def _lower_definite(pick: Pick, B: Batch, n: int) -> Declared:
    """Return matrices whose lower triangle is that of a definite one."""
    whole = definite(B, side_of(n))
    if pick("symmetric", "zeros above the diagonal") == "symmetric":
        return whole
    return tensor(f"np.tril({whole.domain})", *whole.shape)


@specify.function("own-gradient", call="linalg.matrix_sqrth", dtypes=INEXACT)
def matrix_sqrth(x: Annotated[Array, _lower_definite]) -> Array:
    whole = np.tril(x) + conjugate_transpose(np.tril(x, -1))
    return each_matrix(lambda matrix: [scipy.linalg.sqrtm(matrix)], whole)[0]


@specify.function("own-gradient", dtypes=INEXACT)
def geqrf(x: Annotated[Array, lambda pick, B, n: dominant(B, *_sides(pick, n))]) -> list[Array]:
    """The reflectors and their signs are LAPACK's, whose routine this is."""
    return each_matrix(lambda matrix: scipy.linalg.qr(matrix, mode="raw")[0], x)
