"""Products of vectors, matrices and tensors, and the distances and covariances that are made of them."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.model.dtypes import INEXACT
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, Impossible, put, real, tensor, unit

specify = Family()
SPECIFICATIONS = specify.specifications

Shape = Sequence[int]
Contracted = int | Sequence[Sequence[int]]  # a number of axes, or the axes of each operand
AS_OPERATOR = {"operator": "x @ y"}
MOST_PAIRED = 67  # entries of an axis that a result has twice
MOST_VARIABLES = 33
MOST_POWERS = 5

OF_ONE = ("ij->ji", "ii", "ij->", "bii->bi", "...j->...", "ji", "iji->j")
OF_TWO = (
    "bij,bjk->bik", "bij,bji->b", "bij,cji->ijc", "ij,jk", "kj,ji", "...ij,...jk->...ik", "ij,...jk", "ij,ij->",
    "i,j->ji", "bij,j->ib", "bii,bij->bj", "bij,k->b", "ij,ij->ij",
)  # fmt: skip
OF_THREE = ("ij,jk,kc->ic", "bi,kij,bj->bk", "i,i,i", "bij,bjk,bki->b")


def matrix(batch: Shape, rows: int, columns: int, is_transposed: bool) -> Declared:
    """Return matrices that have these rows and columns once they are transposed, if they are to be."""
    return real(*batch, columns, rows) if is_transposed else real(*batch, rows, columns)


def matrix_or_vector(pick: Pick, outer: Shape, length: int) -> Declared:
    """Return an operand whose last axis has this length. The others may be left out."""
    return real(*outer, length) if pick("matrix", "vector") == "matrix" else real(length)


def inner_operand(pick: Pick, rows: int, length: int) -> Declared:
    """Return an operand of an inner product. One with no axes only scales the other."""
    shapes = {"matrix": [rows, length], "vector": [length], "batch": [2, rows, length], "no axes": []}
    return real(*shapes[pick(*shapes)])


def cross_axis(pick: Pick, S1: Shape) -> int | None:
    """Return the axis of a cross product, or None for the first that has size 3."""
    chosen: int | None = pick(*dict.fromkeys([-1, *range(len(S1)), -len(S1)]), None)
    return chosen


def contracted_with(x: Declared, dims: Contracted, n: int) -> Declared:
    """Return the second operand of a contraction, which has one free axis."""
    if isinstance(dims, int):
        return real(*x.shape[len(x.shape) - dims :], n)
    shape = [n] * (len(dims[0]) + 1)
    for first, second in zip(*dims, strict=True):
        shape[second] = x.shape[first]
    return real(*shape)


def labelled(equation: str, position: int, b: int, m: int, k: int) -> Declared:
    """Return the operand at this position of an equation."""
    rows = min(m, MOST_PAIRED)
    sizes = {"b": b, "c": min(b, MOST_PAIRED), "i": rows, "j": k, "k": rows}
    labels = equation.partition("->")[0].split(",")[position].replace("...", "b")
    return real(*(sizes[label] for label in labels))


def trace_input(m: int, n: int, axis1: int, axis2: int) -> Declared:
    """Return a matrix, or for other axes than the usual ones an operand with three."""
    if axis1 % 3 == axis2 % 3:
        raise Impossible
    return real(m, n) if (axis1, axis2) == (0, 1) else real(m, 2, n)


def factor(alpha: float, *shape: int) -> Declared:
    """Return a factor of a scaled product. For a scale of 0 it is finite, since a kernel need not read it then."""
    return real(*shape) if alpha else unit(*shape, grad=False)


def points(p: float, *shape: int) -> Declared:
    """Return points to measure between. Below a power of 1, equal coordinates have an infinite slope."""
    return real(*shape, grad=not 0 < p < 1)


def observed_shape(pick: Pick, m: int, n: int, rowvar: bool) -> list[int]:
    """Return the shape of `n` observations of some variables."""
    if pick("matrix", "vector") == "vector":
        return [n]
    return [min(m, MOST_VARIABLES), n] if rowvar else [n, min(m, MOST_VARIABLES)]


def weights(formula: str, n: int, **options: Any) -> Declared:
    """Return a weight for each observation. With only one, the divisor would be a rounding of 0."""
    if n < 2:
        raise Impossible
    return tensor(formula, n, grad=False, **options)


Vector = Annotated[Array, lambda n: real(n)]
Matrix = Annotated[Array, lambda m, k: real(m, k)]
# On integers a scale must be whole, and on booleans it must not be negative.
Beta = Annotated[float, lambda pick, fractions: pick(0.1, -1.5, 1) if fractions else pick(1, 2, 0)]
Alpha = Annotated[float, lambda pick, fractions: pick(0.3, -2.5, 1) if fractions else pick(1, 3, 0)]
AddedMatrix = Annotated[Array, lambda broadcast, m, n: real(*broadcast([m, n]))]
Rows = Annotated[Array, lambda alpha, m, k: factor(alpha, m, k)]
FirstBatch = Annotated[Array, lambda alpha, b, m, k: factor(alpha, b, m, k)]
SecondBatch = Annotated[Array, lambda alpha, b, k, n: factor(alpha, b, k, n)]
First = Annotated[Array, lambda equation, b, m, k: labelled(equation, 0, b, m, k)]
Second = Annotated[Array, lambda equation, b, m, k: labelled(equation, 1, b, m, k)]
Third = Annotated[Array, lambda equation, b, m, k: labelled(equation, 2, b, m, k)]
Power = Annotated[float, one_of(1.0, 3.0, 0.0, 0.5, math.inf)]
ComputeMode = Literal["use_mm_for_euclid_dist_if_necessary", "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist"]


def accumulated(x: Array, product: Array, beta: float, alpha: float, skips_input: bool) -> Array:
    """Return a scaled `x` plus a scaled product. With `skips_input`, a `beta` of 0 drops NaN and infinities too."""
    if beta:
        return beta * x + alpha * product
    if not (skips_input or np.isfinite(x).all()):
        raise ValueError("a kernel may or may not read what it scales by 0")
    return alpha * product


def lengths(vectors: Array, p: float) -> Array:
    """Return the p-norm along the last axis. That of 0 counts the elements that are not 0."""
    sizes = np.abs(vectors)
    if p == 0:
        return np.asarray((sizes != 0).sum(-1), float)
    return np.asarray(sizes.max(-1, initial=0) if math.isinf(p) else (sizes**p).sum(-1) ** (1 / p))


@specify.function("non-finite", forms=AS_OPERATOR)
def matmul(
    x: Annotated[Array, lambda broadcast, B, m, k, transpose_x: matrix(broadcast(B), m, k, transpose_x)],
    y: Annotated[Array, lambda broadcast, B, k, n, transpose_y: matrix(broadcast(B), k, n, transpose_y)],
    transpose_x: bool = False,
    transpose_y: bool = False,
) -> Array:
    return (x.swapaxes(-1, -2) if transpose_x else x) @ (y.swapaxes(-1, -2) if transpose_y else y)


@specify.function("non-finite", name="matmul/vector", forms=AS_OPERATOR)
def times_vector(
    x: Annotated[Array, lambda pick, B, m, k: matrix_or_vector(pick, [*B, m], k)],
    y: Annotated[Array, lambda k: real(k)],
) -> Array:
    return x @ y


@specify.function("non-finite", name="matmul/row", forms=AS_OPERATOR)
def vector_times(x: Annotated[Array, lambda k: real(k)], y: Annotated[Array, lambda B, k, n: real(*B, k, n)]) -> Array:
    return x @ y


@specify.function("non-finite")
def mm(x: Matrix, y: Annotated[Array, lambda k, n: real(k, n)]) -> Array:
    return x @ y


@specify.function("non-finite")
def bmm(
    x: Annotated[Array, lambda b, m, k: real(b, m, k)], y: Annotated[Array, lambda b, k, n: real(b, k, n)]
) -> Array:
    return x @ y


@specify.function("non-finite")
def mv(x: Matrix, y: Annotated[Array, lambda k: real(k)]) -> Array:
    return x @ y


@specify.function("non-finite")
def dot(x: Vector, y: Vector) -> Array:
    return x @ y


@specify.function("non-finite", name="dot/rows")
def dot_of_rows(x: Matrix, y: Matrix) -> Array:
    return np.asarray((x * y).sum(-1))


@specify.function("non-finite")
def vdot(x: Vector, y: Vector) -> Array:
    return x.conj() @ y


@specify.function("non-finite", call="linalg.vecdot")
def vecdot(
    x: Annotated[Array, lambda S1: real(*S1)],
    y: Annotated[Array, lambda broadcast, S1: real(*broadcast(S1))],
    dim: Annotated[int, lambda pick, S1: pick(*dict.fromkeys([-1, *range(len(S1)), -len(S1)]))] = -1,
) -> Array:
    return np.asarray((x.conj() * y).sum(dim))


@specify.function("non-finite")
def inner(
    x: Annotated[Array, lambda pick, m, k: inner_operand(pick, m, k)],
    y: Annotated[Array, lambda pick, n, k: inner_operand(pick, n, k)],
) -> Array:
    return np.asarray(np.inner(x, y))


@specify.function("non-finite")
def outer(x: Annotated[Array, lambda m: real(m)], y: Vector) -> Array:
    return x[:, None] * y


@specify.function("non-finite")
def kron(
    x: Annotated[Array, lambda pick, m, n: matrix_or_vector(pick, [m], n)], y: Annotated[Array, lambda B: real(*B, 2)]
) -> Array:
    return np.kron(x, y)


@specify.function()
def cross(
    x: Annotated[Array, lambda S1, dim: real(*put(S1, dim or 0, 3))],
    y: Annotated[Array, lambda x: real(*x.shape)],
    dim: Annotated[int | None, cross_axis] = None,
) -> Array:
    return np.cross(x, y, axis=x.shape.index(3) if dim is None else dim)


@specify.function("non-finite")
def tensordot(
    x: Annotated[Array, lambda m, j, k: real(m, j, k)],
    y: Annotated[Array, contracted_with],
    dims: Annotated[Contracted, one_of(1, 0, 3, [[0], [1]], [[2, 0], [0, 2]], [[0, 1], [2, 1]], [[-1], [-2]])] = 2,
) -> Array:
    return np.tensordot(x, y, dims if isinstance(dims, int) else (dims[0], dims[1]))


@specify.function()
def einsum(equation: Annotated[str, one_of(*OF_TWO)], x: First, y: Second) -> Array:
    return np.asarray(np.einsum(equation, x, y))


@specify.function("non-finite", name="einsum/one")
def einsum_of_one(equation: Annotated[str, one_of(*OF_ONE)], x: First) -> Array:
    return np.asarray(np.einsum(equation, x))


@specify.function(name="einsum/three")
def einsum_of_three(equation: Annotated[str, one_of(*OF_THREE)], x: First, y: Second, z: Third) -> Array:
    return np.asarray(np.einsum(equation, x, y, z))


@specify.function("non-finite")
def trace(
    x: Annotated[Array, trace_input],
    offset: Annotated[int, one_of(1, -1, -2, 9)] = 0,
    axis1: Annotated[int, one_of(2, -1, -2)] = 0,
    axis2: Annotated[int, one_of(2, -1, 0)] = 1,
) -> Array:
    return np.asarray(np.trace(x, offset, axis1, axis2))


@specify.function("non-finite", name="addmm/fractions", each={"fractions": [True]}, dtypes=INEXACT)
@specify.function("non-finite")
def addmm(
    x: AddedMatrix,
    y: Rows,
    z: Annotated[Array, lambda alpha, k, n: factor(alpha, k, n)],
    beta: Beta = 1,
    alpha: Alpha = 1,
    *,
    fractions: bool = False,
    skips_input: bool = False,
) -> Array:
    return accumulated(x, y @ z, beta, alpha, skips_input)


@specify.function("non-finite")
def addmv(
    x: Annotated[Array, lambda broadcast, m: real(*broadcast([m]))],
    y: Rows,
    z: Annotated[Array, lambda alpha, k: factor(alpha, k)],
    beta: Beta = 1,
    alpha: Alpha = 1,
    *,
    fractions: bool = False,
    skips_input: bool = False,
) -> Array:
    return accumulated(x, y @ z, beta, alpha, skips_input)


@specify.function("non-finite")
def addr(
    x: AddedMatrix,
    y: Annotated[Array, lambda alpha, m: factor(alpha, m)],
    z: Annotated[Array, lambda alpha, n: factor(alpha, n)],
    beta: Beta = 1,
    alpha: Alpha = 1,
    *,
    fractions: bool = False,
    skips_input: bool = False,
) -> Array:
    return accumulated(x, outer(y, z), beta, alpha, skips_input)


@specify.function("non-finite", name="baddbmm/fractions", each={"fractions": [True]}, dtypes=INEXACT)
@specify.function("non-finite")
def baddbmm(
    x: Annotated[Array, lambda broadcast, b, m, n: real(*broadcast([b, m, n]))],
    y: FirstBatch,
    z: SecondBatch,
    beta: Beta = 1,
    alpha: Alpha = 1,
    *,
    fractions: bool = False,
    skips_input: bool = False,
) -> Array:
    return accumulated(x, y @ z, beta, alpha, skips_input)


@specify.function("non-finite")
def addbmm(
    x: AddedMatrix,
    y: FirstBatch,
    z: SecondBatch,
    beta: Beta = 1,
    alpha: Alpha = 1,
    *,
    fractions: bool = False,
    skips_input: bool = False,
) -> Array:
    return accumulated(x, (y @ z).sum(0), beta, alpha, skips_input)


@specify.function()
def multi_dot(
    x: Annotated[Array, lambda pick, m, j: matrix_or_vector(pick, [m], j)],
    y: Annotated[Array, lambda j, k: real(j, k)],
    z: Annotated[Array, lambda pick, k, n: real(k, n) if pick("matrix", "vector") == "matrix" else real(k)],
) -> Array:
    return x @ y @ z


@specify.functional("non-finite")
def linear(
    x: Annotated[Array, lambda pick, B, m, k: matrix_or_vector(pick, [*B, m], k)],
    weight: Annotated[Array, lambda n, k, inputs_first: matrix([], n, k, inputs_first)],
    bias: Vector | None = None,
    *,
    inputs_first: bool = False,
) -> Array:
    """With `inputs_first`, the weight has a row for each input feature, and otherwise one for each output."""
    return x @ (weight if inputs_first else weight.T) + (0 if bias is None else bias)


@specify.functional()
def bilinear(
    x: Annotated[Array, lambda b, m: real(b, m)],
    y: Annotated[Array, lambda b, n: real(b, n)],
    weight: Annotated[Array, lambda k, m, n: real(k, m, n)],
    bias: Annotated[Array, lambda k, bias_is_row: real(1, k) if bias_is_row else real(k)] | None = None,
    *,
    bias_is_row: bool = False,
) -> Array:
    """With `bias_is_row`, the bias has a leading axis of size 1."""
    return np.asarray(np.einsum("bm,bn,kmn->bk", x, y, weight) + (0 if bias is None else bias))


@specify.function("selects compound")
def cdist(
    x: Annotated[Array, lambda p, B, m, k: points(p, *B, m, k)],
    y: Annotated[Array, lambda p, broadcast, B, n, k: points(p, *broadcast(B), n, k)],
    p: Power = 2.0,
    compute_mode: ComputeMode = "use_mm_for_euclid_dist_if_necessary",
) -> Array:
    return lengths(x[..., :, None, :] - y[..., None, :, :], p)


@specify.functional("selects compound")
def pdist(x: Annotated[Array, lambda p, m, k: points(p, min(m, MOST_PAIRED), k)], p: Power = 2.0) -> Array:
    first, second = np.triu_indices(len(x), 1)
    return lengths(x[first] - x[second], p)


@specify.function("compound")
def cov(
    x: Annotated[Array, lambda pick, m, n, rowvar: real(*observed_shape(pick, m, n, rowvar))],
    rowvar: bool = True,
    correction: Annotated[int, one_of(0, 2)] = 1,
    fweights: Annotated[Array, lambda n: weights("np.floor(3 * U) + 1", n, dtypes=["int64", "int32"])] | None = None,
    aweights: Annotated[Array, lambda n: weights("2 * U + 1", n)] | None = None,
) -> Array:
    rows = np.atleast_2d(x if rowvar else x.T)
    importance = 1 if aweights is None else aweights
    shares = np.ones(rows.shape[1]) * (1 if fweights is None else fweights) * importance
    total = shares.sum()
    divisor = total - correction * (shares * importance).sum() / total if total else 0
    if np.real(divisor) <= 0:
        raise ValueError("there are too few observations")
    centred = rows - (rows @ shares / total)[:, None]
    return np.squeeze((centred * shares) @ centred.conj().T / divisor)


@specify.function("compound")
def corrcoef(
    x: Annotated[Array, lambda pick, m, n, rowvar: tensor("8 * U", *observed_shape(pick, m, n, rowvar))],
    rowvar: bool = True,
) -> Array:
    covariances = np.atleast_2d(cov(x, rowvar))
    deviations = np.sqrt(np.diagonal(covariances).real)
    return np.squeeze(covariances / deviations[:, None] / deviations)


@specify.function()
def vander(
    x: Annotated[Array, lambda n, columns: real(min(n, MOST_POWERS) if columns is None else n)],
    columns: Annotated[int | None, one_of(3, 1, 0, MOST_POWERS)] = None,
    increasing: bool = False,
) -> Array:
    return np.vander(x, columns, increasing)


# A kernel may guard its division by adding 1e-7 to the norm. An infinite norm selects one element of each slice.
@specify.function("selects", precision=1e-7)
def renorm(
    x: Annotated[Array, lambda S2: real(*S2)],
    p: Annotated[float, one_of(2.0, 1.0, 3.0, 1.5, math.inf)],
    dim: Annotated[int, lambda axis, S2: axis(S2)],
    maxnorm: Annotated[float, one_of(3.0, 1.0, 9.0, 100.0)],
) -> Array:
    if not x.size:
        return x
    norms = lengths(np.moveaxis(x, dim, 0).reshape(x.shape[dim], -1), p)
    return np.moveaxis(np.moveaxis(x, dim, -1) * (maxnorm / np.maximum(norms, maxnorm)), -1, dim)
