"""Solvers, decompositions and functions of matrices.

A decomposition is compared in its parts that are unique, and in a second signature by what its factors multiply to.

An operator that expects a Hermitian or a triangular matrix may give any gradient that is right among such matrices, so
it has the trait `own-gradient`. Its other signature first puts `x` in that form, which leaves one right gradient.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import scipy

from tensorcase.model.dtypes import FLOATS, INEXACT
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families import matrices
from tensorcase.operators.families.matrices import full_rank, one_kind, proportions, side_of, square
from tensorcase.operators.signature import Declared, Impossible, real, tensor, unit

specify = Family()
SPECIFICATIONS = specify.specifications

Norm = Literal["fro", "nuc"] | float
NORMS = ("fro", 1, "nuc", 2, -1, -2, math.inf, -math.inf)
MOST_STEPS = 8  # the side of a matrix whose errors grow with each row, as an exponential's do
OF_THE_NORM = 1e-4  # factors and their gradients are accurate beside the whole matrix, and not beside each element
Shape = Sequence[int]


def right_side(pick: Pick, x: Declared, k: int, left: bool = True, broadcasts: bool = True) -> Declared:
    """Return matrices for the other side of a system, whose batch axes broadcast with those of `x`."""
    *batch, side, _ = x.shape
    batches = {"the same batch": batch, "no batch": [], "a batch of 1": [1] * len(batch), "a further axis": [2, *batch]}
    outer = batches[pick(*batches)] if broadcasts else batch
    return real(*outer, side, k) if left else real(*outer, k, side)


def vectors_or_matrices(pick: Pick, x: Declared, k: int, left: bool, broadcasts: bool) -> Declared:
    """Return the other side of a general system. Matrices must not have the shape of a batch of vectors."""
    way = pick("matrices", "vectors", *(["one vector"] if broadcasts else [])) if left else "matrices"
    if way != "matrices":
        return real(*x.shape[:-1]) if way == "vectors" else real(x.shape[-1])
    y = right_side(pick, x, k, left, broadcasts)
    *batch, rows, columns = y.shape
    if list(x.shape[:-1]) in ([*batch, rows, columns], [*batch, columns, rows]):
        raise Impossible
    return y


def triangular_input(pick: Pick, n: int, B: Shape, upper: bool, unitriangular: bool) -> Declared:
    """Return a triangular system's matrix. Where its diagonal is taken for ones, the rest must be small."""
    side = side_of(n)
    plain = matrices.triangle(side, upper)
    kinds = {
        "triangular": plain,
        "rows of either sign": f"({plain}) * np.sign(V[..., :1] - 0.5)",
        "both triangles filled": matrices.dominant(side, side),
    }
    if unitriangular:
        kinds = {name: f"({formula}) * {2 / max(side, 1)}" for name, formula in kinds.items()}
    return one_kind(pick, kinds, [*B, side, side])


def cholesky_factor(n: int, B: Shape, upper: bool) -> Declared:
    """Return a batch of triangular matrices with a positive diagonal."""
    side = side_of(n)
    return tensor(matrices.triangle(side, upper), *B, side, side)


def one_triangle_read(pick: Pick, n: int, B: Shape) -> Declared:
    """Return a matrix that is taken for symmetric. Only if it is not does it show which triangle was read."""
    side = side_of(n)
    return one_kind(pick, {**matrices.symmetric(side), "asymmetric": matrices.dominant(side, side)}, [*B, side, side])


def positive_determinant(pick: Pick, n: int, B: Shape) -> Declared:
    """Return matrices whose determinant has a logarithm. Rolling the rows by two is an even permutation."""
    side = side_of(n)
    kinds = {"definite": matrices.definite(side), "rows rolled": f"np.roll({matrices.dominant(side, side)}, 2, -2)"}
    return one_kind(pick, kinds, [*B, side, side])


def exponent(pick: Pick, n: int, B: Shape) -> Declared:
    """Return matrices of several magnitudes, since the norm decides which approximation an exponential takes."""
    side = min(n, MOST_STEPS)
    kinds = {"positive": "U", "signed": "4 * U - 2", "small": "(2 * U - 1) / 16", "tiny": "(2 * U - 1) / 1024"}
    kind = pick(*kinds)
    return tensor(kinds[kind], *matrices.few(B), side, side, repeats=True)


def norm_input(pick: Pick, n: int, B: Shape, dim: Shape) -> Declared:
    """Return an operand whose matrices along `dim` have full rank, so that their singular values are smooth."""
    formula = f"2 * U - 1 + {side_of(n) + 1} * np.equal(*np.indices(U.shape)[{list(dim)}])"
    return one_kind(pick, {"dominant": formula, "negated": f"-({formula})"}, [*B, *proportions(pick, n)])


def rank_input(pick: Pick, n: int, B: Shape, hermitian: bool, has_tolerance: bool) -> Declared:
    """Return a matrix whose small singular values are dropped. No derivative is promised where that may happen."""
    size = proportions(pick, n, ["square"]) if hermitian else proportions(pick, n)
    return matrices.any_rank(pick, size, B, hermitian, has_tolerance, grad=not (hermitian or has_tolerance))


def least_squares_input(pick: Pick, n: int, B: Shape, rcond: float | None, driver: str | None) -> Declared:
    """Return a system's matrix. Its rank must be full for 'gels', which a device may take by default."""
    if rcond is None or driver in (None, "gels"):
        return full_rank(pick, proportions(pick, n), B)
    return matrices.any_rank(pick, proportions(pick, n), B, hermitian=False, has_tolerance=True, grad=True)


def qr_input(pick: Pick, n: int, B: Shape, mode: str, only_square: bool) -> Declared:
    """Return a matrix to factor. It has a derivative only if Q is computed, and has no column that is arbitrary."""
    rows, columns = proportions(pick, n, ["square"]) if only_square else proportions(pick, n)
    return full_rank(pick, (rows, columns), B, grad=mode == "reduced" or (mode == "complete" and rows <= columns))


def stable_vectors(pick: Pick, size: tuple[int, int], B: Shape) -> Declared:
    """Return matrices whose singular values are well apart."""
    return one_kind(pick, matrices.rearranged(matrices.separated(*size)), [*B, *size])


def reflectors(pick: Pick, n: int, B: Shape) -> Declared:
    """Return matrices whose columns hold Householder vectors below the diagonal."""
    side = min(n, MOST_STEPS)
    return unit(*B, side + 1 if pick("tall", "square") == "tall" else side, side)


def reflector_scales(pick: Pick, x: Declared) -> Declared:
    """Return the factors of the reflectors, of which there may be fewer than columns."""
    *batch, _, columns = x.shape
    return unit(*batch, columns if pick("one for each column", "fewer") != "fewer" else columns // 2)


Square = Annotated[Array, lambda pick, n, B: square(pick, n, B)]
FullRank = Annotated[Array, lambda pick, n, B: full_rank(pick, proportions(pick, n), B)]
Definite = Annotated[Array, lambda n, B: tensor(matrices.definite(side_of(n)), *B, side_of(n), side_of(n))]
Hermitian = Annotated[Array, one_triangle_read]
Separated = Annotated[
    Array, lambda n, B: tensor(matrices.separated(side_of(n), side_of(n)), *B, side_of(n), side_of(n))
]
Triangle = Literal["L", "U"]
MatrixNorm = Annotated[Norm, one_of(*NORMS)]
MatrixAxes = Annotated[Shape, one_of([-1, -2], [0, 1], [-1, 0])]
AbsoluteTolerance = Annotated[float | None, one_of(0.5, 4.0)]
RelativeTolerance = Annotated[float | None, one_of(0.1, 0.8)]
Targets = Annotated[Array, lambda x, k: real(*x.shape[:-1], k, grad=x.grad)]


def transposed(x: Array) -> Array:
    """Return each matrix's transpose."""
    return np.swapaxes(x, -1, -2)


def adjoint(x: Array) -> Array:
    """Return each matrix's conjugate transpose."""
    return transposed(x).conj()


def solution(x: Array, y: Array, left: bool = True) -> Array:
    """Return the matrices `z` for which `x @ z` is `y`, or without `left` those for which `z @ x` is."""
    inverse = np.linalg.inv(x)
    return inverse @ y if left else y @ inverse


def from_cholesky(x: Array, upper: bool) -> Array:
    """Return the matrices that have this Cholesky factor."""
    lower = np.tril(adjoint(x) if upper else x)
    return lower @ adjoint(lower)


def is_counted(values: Array, atol: float | None, rtol: float | None, side: int) -> Array:
    """Return which singular values exceed the tolerances. With neither, that is `side` roundings of the largest."""
    if rtol is None:
        rtol = 0.0 if atol else side * float(np.finfo(values.dtype).eps)
    return values > np.maximum(atol or 0.0, rtol * values[..., :1])


def upper_factor(x: Array, rows: int) -> Array:
    """Return the R of `x = QR` that has a positive diagonal, with so many rows. It is a Cholesky factor."""
    first = x[..., : min(x.shape[-2:])]
    top = solution(np.linalg.cholesky(adjoint(first) @ first), adjoint(first) @ x)
    zeros = np.zeros((*x.shape[:-2], rows - top.shape[-2], x.shape[-1]))
    return np.triu(np.concatenate([top, zeros], -2))


@specify.function(call="linalg.matrix_power")
def matrix_power(
    x: Annotated[
        Array, lambda pick, n, B, power: square(pick, n, B) if power < 0 else real(*B, side_of(n), side_of(n))
    ],
    power: Annotated[int, one_of(2, 0, 3, 1, 4, 5, -1, -2, -3)],
) -> Array:
    return np.linalg.matrix_power(x, power)


@specify.function("selects", call="linalg.matrix_norm", dtypes=INEXACT)
def matrix_norm(
    x: Annotated[Array, norm_input], p: MatrixNorm = "fro", dim: MatrixAxes = (-2, -1), keepdim: bool = False
) -> Array:
    return np.asarray(np.linalg.norm(x, p, tuple(dim), keepdim))


@specify.function("selects casts as-asked", name="matrix_norm/dtype", call="linalg.matrix_norm", dtypes=FLOATS)
def matrix_norm_in_dtype(x: FullRank, dtype: Literal["float64", "float32"], p: MatrixNorm = "fro") -> Array:
    return matrix_norm(x, p)


@specify.function(call="linalg.cond", dtypes=INEXACT)
def cond(
    x: Annotated[
        Array,
        lambda pick, n, B, p: full_rank(
            pick, proportions(pick, n, ("square", "tall", "wide") if p in (None, 2, -2) else ["square"]), B
        ),
    ],
    p: Annotated[Norm | None, one_of(*NORMS)] = None,
) -> Array:
    return np.asarray(np.linalg.cond(x, p))


@specify.function(call="linalg.inv", dtypes=INEXACT)
def inv(x: Square) -> Array:
    return np.linalg.inv(x)


@specify.function(call="linalg.det", dtypes=INEXACT)
def det(x: Annotated[Array, matrices.square_of_any_rank]) -> Array:
    return np.asarray(np.linalg.det(x))


@specify.function(dtypes=INEXACT)
def slogdet(x: Square) -> Array:
    """Return the logarithm of the determinant's magnitude, which is the second result."""
    return np.asarray(np.linalg.slogdet(x)[1])


@specify.function(name="slogdet/sign", dtypes=INEXACT)
def determinant_sign(x: Annotated[Array, lambda pick, n, B: square(pick, n, B, grad=False)]) -> Array:
    return np.asarray(np.linalg.slogdet(x)[0])


@specify.function(dtypes=INEXACT)
def logdet(x: Annotated[Array, positive_determinant]) -> Array:
    sign, magnitude = np.linalg.slogdet(x)
    return np.asarray(np.log(sign) + magnitude)


@specify.function(call="linalg.solve", dtypes=INEXACT)
def solve(x: Square, y: Annotated[Array, vectors_or_matrices], left: bool = True, *, broadcasts: bool = True) -> Array:
    """Without `broadcasts`, `y` has the batch axes of `x`."""
    if y.ndim == 1 or y.shape == x.shape[:-1]:
        return solution(x, y[..., None])[..., 0]
    return solution(x, y, left)


@specify.function(call="linalg.solve_triangular", dtypes=INEXACT)
def solve_triangular(
    x: Annotated[Array, triangular_input],
    y: Annotated[Array, lambda pick, x, k, left: right_side(pick, x, k, left)],
    upper: bool,
    left: bool = True,
    transpose: bool = False,
    unitriangular: bool = False,
) -> Array:
    x = np.triu(x) if upper else np.tril(x)
    if unitriangular:
        x = np.where(np.eye(x.shape[-1], dtype=bool), 1, x)
    return solution(transposed(x) if transpose else x, y, left)


@specify.function("own-gradient", call="linalg.cholesky", dtypes=INEXACT)
def cholesky(x: Definite, upper: bool = False) -> Array:
    lower = np.linalg.cholesky(x)
    return adjoint(lower) if upper else lower


@specify.function(name="cholesky/symmetrised", dtypes=INEXACT)
def cholesky_of_sum(x: Definite, upper: bool = False) -> Array:
    return cholesky(x + adjoint(x), upper)


@specify.function(name="cholesky_solve/triangle", dtypes=INEXACT)
@specify.function("own-gradient", dtypes=INEXACT)
def cholesky_solve(
    y: Annotated[Array, lambda pick, x, k: right_side(pick, x, k)],
    x: Annotated[Array, cholesky_factor],
    upper: bool = False,
) -> Array:
    return solution(from_cholesky(x, upper), y)


@specify.function(name="cholesky_inverse/triangle", dtypes=INEXACT)
@specify.function("own-gradient", dtypes=INEXACT)
def cholesky_inverse(
    x: Annotated[Array, lambda n, B, upper, batches: cholesky_factor(n, B if batches else [], upper)],
    upper: bool = False,
    *,
    batches: bool = True,
) -> Array:
    """Without `batches`, `x` is one matrix."""
    return np.linalg.inv(from_cholesky(x, upper))


@specify.function(
    "own-gradient", name="{name}", call="linalg.{name}", each={"name": ("eigvalsh", "eigh")}, dtypes=INEXACT
)
def hermitian_eigenvalues(x: Hermitian, UPLO: Triangle = "L", *, name: str = "eigvalsh") -> Array:
    return np.linalg.eigvalsh(x, UPLO)


@specify.function(name="eigvalsh/symmetrised", dtypes=INEXACT, precision=OF_THE_NORM)
def eigenvalues_of_sum(x: Separated, UPLO: Triangle = "L") -> Array:
    return np.linalg.eigvalsh(x + adjoint(x))


@specify.function(name="eigh/factors", dtypes=INEXACT, precision=OF_THE_NORM)
def eigh_factors(x: Separated, UPLO: Triangle = "L") -> Array:
    """Return what the factors of `x` plus its adjoint multiply to."""
    return x + adjoint(x)


@specify.function(dtypes=INEXACT)
def eigvals(x: Square) -> Array:
    """Return the sum of the eigenvalues, whose order is free."""
    return np.asarray(np.trace(x, 0, -2, -1))


@specify.function(name="eigvals/squares", dtypes=INEXACT)
def squared_eigenvalues(x: Square) -> Array:
    """Return the sum of the eigenvalues' squares, which shows their imaginary parts too."""
    return eigvals(x @ x)


@specify.function(call="linalg.lu_factor", dtypes=INEXACT)
def lu_factor(
    x: Annotated[
        Array, lambda pick, n, B: full_rank(pick, proportions(pick, n, ("square", "tall", "wide")), matrices.few(B))
    ],
    get_infos: bool = False,
) -> tuple[Array, ...]:
    """Partial pivoting has one answer here, since one candidate for each pivot is far the largest."""
    batch = x.shape[:-2]
    factors, pivots = np.zeros_like(x), np.zeros((*batch, min(x.shape[-2:])), int)
    for place in np.ndindex(*batch) if x.size else ():
        factors[place], pivots[place] = scipy.linalg.lu_factor(x[place])
    return (factors, pivots + 1, np.zeros(batch, int)) if get_infos else (factors, pivots + 1)


@specify.function(call="linalg.qr", dtypes=INEXACT)
def qr(
    x: Annotated[Array, qr_input], mode: Literal["reduced", "complete", "r"] = "reduced", *, only_square: bool = False
) -> None:
    """The sign of each column of Q is free, with that of its row of R. The next two signatures judge the rest."""


@specify.function(name="qr/factors", dtypes=INEXACT, precision=OF_THE_NORM)
def qr_factors(
    x: Annotated[Array, qr_input], mode: Literal["reduced", "complete"] = "reduced", *, only_square: bool = False
) -> tuple[Array, Array]:
    """Return what the factors multiply to, and the magnitudes of R."""
    return x, np.abs(upper_factor(x, x.shape[-2] if mode == "complete" else min(x.shape[-2:])))


@specify.function(name="qr/r", dtypes=INEXACT)
def qr_triangle(x: Annotated[Array, lambda pick, n, B: qr_input(pick, n, B, "r", only_square=False)]) -> Array:
    """Return the magnitudes of R, which the mode 'r' computes without Q."""
    return np.abs(upper_factor(x, min(x.shape[-2:])))


@specify.function(call="linalg.svdvals", dtypes=INEXACT)
def svdvals(x: FullRank) -> Array:
    return np.asarray(np.linalg.svd(x, compute_uv=False))


@specify.function(dtypes=INEXACT)
def svd(x: FullRank, full_matrices: bool = False) -> Array:
    """Return the singular values, which are the second result."""
    return svdvals(x)


@specify.function(name="svd/factors", dtypes=INEXACT, precision=OF_THE_NORM)
def svd_factors(
    x: Annotated[Array, lambda pick, n, B: stable_vectors(pick, proportions(pick, n), B)], full_matrices: bool = False
) -> tuple[Array, Array, Array]:
    """Return what the factors multiply to, and the squared length of each left and each right singular vector."""
    left, right = x.shape[-2:] if full_matrices else [min(x.shape[-2:])] * 2
    return x, np.ones((*x.shape[:-2], left)), np.ones((*x.shape[:-2], right))


@specify.function(call="linalg.pinv", dtypes=INEXACT)
def pinv(
    x: Annotated[
        Array, lambda pick, n, B, hermitian, atol, rtol: rank_input(pick, n, B, hermitian, bool(atol or rtol))
    ],
    atol: AbsoluteTolerance = None,
    rtol: RelativeTolerance = None,
    hermitian: bool = False,
    *,
    usual_rtol: float | None = None,
) -> Array:
    """`usual_rtol` stands in for a missing `rtol`, which otherwise depends on the dtype."""
    left, values, right = np.linalg.svd(x, full_matrices=False)
    counted = is_counted(values, atol, rtol or usual_rtol, max(x.shape[-2:]))
    return (adjoint(right) / np.where(counted, values, np.inf)[..., None, :]) @ adjoint(left)


@specify.function(call="linalg.matrix_rank", dtypes=INEXACT)
def matrix_rank(
    x: Annotated[
        Array,
        lambda pick, n, B, hermitian, atol, rtol, tol: rank_input(pick, n, B, hermitian, bool(atol or rtol or tol)),
    ],
    atol: AbsoluteTolerance = None,
    rtol: RelativeTolerance = None,
    hermitian: bool = False,
    tol: Annotated[float | None, lambda pick, atol, rtol: None if atol or rtol else pick(None, 0.5, 4.0)] = None,
) -> Array:
    """`tol` is the older name of `atol`, and goes with no other tolerance."""
    return np.asarray(is_counted(svdvals(x), atol or tol, rtol, max(x.shape[-2:])).sum(-1))


@specify.function(dtypes=INEXACT)
def lstsq(
    x: Annotated[Array, least_squares_input],
    y: Targets,
    rcond: Annotated[float | None, one_of(0.01)] = None,
    driver: Annotated[str | None, one_of("gels", "gelsy", "gelsd", "gelss")] = None,
) -> Array:
    """Return the shortest solution, which is the first result."""
    return pinv(x, rtol=rcond) @ y


@specify.function(name="lstsq/details", dtypes=INEXACT)
def lstsq_details(
    x: Annotated[Array, lambda pick, n, B: full_rank(pick, proportions(pick, n, ["tall"]), B, grad=False)],
    y: Targets,
    driver: Literal["gelsd", "gelss"],
) -> tuple[Array, Array, Array]:
    """Return the other results: the squared residuals, the rank and the singular values. These drivers give all."""
    if not (x.size and y.size):
        raise ValueError("there is no system to describe")
    return (np.abs(x @ lstsq(x, y) - y) ** 2).sum(-2), matrix_rank(x), svdvals(x)


@specify.function(call="linalg.matrix_exp", dtypes=INEXACT)
def matrix_exp(x: Annotated[Array, exponent]) -> Array:
    """SciPy loses up to three digits where the norm is large, so it is asked for a root."""
    return np.linalg.matrix_power(scipy.linalg.expm(x / 4), 4)


@specify.function(call="linalg.householder_product", dtypes=INEXACT)
def householder_product(x: Annotated[Array, reflectors], tau: Annotated[Array, reflector_scales]) -> Array:
    identity = np.eye(*x.shape[-2:])
    vectors, product = np.tril(x, -1) + identity, np.broadcast_to(identity, x.shape)
    for column in reversed(range(tau.shape[-1])):
        vector = vectors[..., column, None]
        product = product - tau[..., column, None, None] * vector @ (adjoint(vector) @ product)
    return product
