"""Matrix products and linear algebra. A decomposition is compared only in its parts that are unique."""

from typing import Unpack

from tensorcase.model.dtypes import INEXACT
from tensorcase.operators.families.shorthand import Details, function, functional
from tensorcase.operators.specification import Specification

SIDE = "side=min(n, 33)"
DOMINANT = f"{SIDE}, x=tensor(f'2 * U - 1 + {{side + 1}} * np.eye({{side}})', *B, side, side)"
DEFINITE = f"{SIDE}, x=tensor(f'U + np.swapaxes(U, -1, -2) + {{2 * side}} * np.eye({{side}})', *B, side, side)"
TRIANGULAR = f"{SIDE}, x=tensor(f'np.tril(U) + {{side}} * np.eye({{side}})', *B, side, side)"
TALL = f"{SIDE}, x=tensor(f'2 * U - 1 + {{side + 1}} * np.eye({{side + 2}}, {{side}})', *B, side + 2, side)"
RIGHT = "y=real(*B, side, k)"
SCALED = "beta=pick(1, 2, 0), alpha=pick(1, 3)"
VECTORS = "x=real(n), y=real(n)"
BATCHES = "y=real(b, m, k), z=real(b, k, n)"


def solver(call: str, arguments: str, traits: str = "", **details: Unpack[Details]) -> Specification:
    """Specify a function that takes only floats and complex numbers, as a decomposition does."""
    details["dtypes"] = INEXACT
    return function(call, arguments, traits, **details)


def accumulating(name: str, arguments: str, product: str) -> Specification:
    """Specify a function that adds a scaled product of `y` and `z` to a scaled `x`."""
    call = f"{name}(x, y, z, beta=beta, alpha=alpha)"
    return function(call, f"{arguments}, {SCALED}", numpy=f"beta * x + alpha * {product}")


SPECIFICATIONS = [
    function(
        "matmul(x, y)",
        "x=real(*broadcast(B), m, k), y=real(*broadcast(B), k, n)",
        numpy="x @ y",
        forms={"operator": "x @ y"},
    ),
    function("matmul(x, y)", "x=real(*B, m, k), y=real(k)", name="matmul/vector", numpy="x @ y"),
    function("matmul(x, y)", "x=real(k), y=real(*B, k, n)", name="matmul/row", numpy="x @ y"),
    function(
        "matmul(x, y, True, True)",
        "x=real(*B, k, m), y=real(*B, n, k)",
        name="matmul/transposed",
        numpy="(y @ x).swapaxes(-1, -2)",
    ),
    function("mm(x, y)", "x=real(m, k), y=real(k, n)", numpy="x @ y"),
    function("bmm(x, y)", "x=real(b, m, k), y=real(b, k, n)", numpy="x @ y"),
    function("mv(x, y)", "x=real(m, k), y=real(k)", numpy="x @ y"),
    function("dot(x, y)", VECTORS, numpy="x @ y"),
    function("vdot(x, y)", VECTORS, numpy="np.vdot(x, y)"),
    function("linalg.vecdot(x, y)", "x=real(*S1), y=real(*S1)", numpy="(x.conj() * y).sum(-1)"),
    function("inner(x, y)", "x=real(m, k), y=real(n, k)", numpy="np.inner(x, y)"),
    function("outer(x, y)", "x=real(m), y=real(n)", numpy="np.outer(x, y)"),
    function("kron(x, y)", "x=real(m, n), y=real(*B, 2)", numpy="np.kron(x, y)"),
    function(
        "cross(x, y, dim)",
        "dim=axis(S1), x=real(*put(S1, dim, 3)), y=real(*put(S1, dim, 3))",
        numpy="np.cross(x, y, axis=dim)",
    ),
    function("tensordot(x, y, 2)", "x=real(m, j, k), y=real(j, k, n)", numpy="np.tensordot(x, y, 2)"),
    function(
        "einsum(equation, x, y)",
        "rows=min(m, 67), x=real(b, rows, k), y=real(b, k, rows), "
        "equation=pick('bij,bjk->bik', 'bij,bji->b', 'bij,cji->ijc')",
        numpy="np.einsum(equation, x, y)",
    ),
    function("trace(x)", "x=real(m, n)", numpy="np.trace(x)"),
    accumulating("addmm", "x=real(*broadcast([m, n])), y=real(m, k), z=real(k, n)", "y @ z"),
    accumulating("addmv", "x=real(m), y=real(m, k), z=real(k)", "y @ z"),
    accumulating("addr", "x=real(m, n), y=real(m), z=real(n)", "np.outer(y, z)"),
    accumulating("baddbmm", f"x=real(b, m, n), {BATCHES}", "y @ z"),
    accumulating("addbmm", f"x=real(m, n), {BATCHES}", "(y @ z).sum(0)"),
    function("linalg.multi_dot([x, y, z])", "x=real(m, j), y=real(j, k), z=real(k, n)", numpy="x @ y @ z"),
    functional(
        "linear(x, weight, bias)", "x=real(*B, m, k), weight=real(n, k), bias=real(n)", numpy="x @ weight.T + bias"
    ),
    functional(
        "linear(x, weight, bias)",
        "x=real(*B, m, k), weight=real(k, n), bias=real(n)",
        name="linear/columns",
        numpy="x @ weight + bias",
    ),
    functional(
        "bilinear(x, y, weight)",
        "x=real(b, m), y=real(b, n), weight=real(k, m, n)",
        numpy="np.einsum('bm,bn,kmn->bk', x, y, weight)",
    ),
    function("cdist(x, y, p)", "x=real(*B, m, k), y=real(*B, n, k), p=pick(2.0, 1.0, 3.0)", "selects compound"),
    functional("pdist(x, p)", "x=real(min(m, 67), k), p=pick(2.0, 1.0)", "compound"),
    function("cov(x)", "x=real(min(m, 33), n)", "compound", numpy="np.cov(x)"),
    function("corrcoef(x)", "x=tensor('8 * U', min(m, 33), n)", "compound"),
    function("vander(x, 3)", "x=real(n)", numpy="np.vander(x, 3)"),
    function("renorm(x, 2.0, dim, 3.0)", "x=real(*S2), dim=axis(S2)"),
    function("linalg.matrix_power(x, power)", f"{SIDE}, x=real(*B, side, side), power=pick(2, 0, 3)"),
    solver("linalg.matrix_norm(x, p)", f"{TALL}, p=pick('fro', 1, 'nuc')", "selects"),
    solver("linalg.inv(x)", DOMINANT, numpy="np.linalg.inv(x)"),
    solver("linalg.det(x)", DOMINANT, numpy="np.linalg.det(x)"),
    solver("linalg.slogdet(x)[1]", DOMINANT, numpy="np.linalg.slogdet(x)[1]"),
    solver("logdet(x)", DEFINITE, numpy="np.linalg.slogdet(x)[1]"),
    solver("linalg.solve(x, y)", f"{DOMINANT}, {RIGHT}", numpy="np.linalg.solve(x, y)"),
    solver("linalg.solve_triangular(x, y, upper=False)", f"{TRIANGULAR}, {RIGHT}", numpy="np.linalg.solve(x, y)"),
    # These read one triangle, and give the gradient that keeps the operand symmetric or triangular.
    solver("linalg.cholesky(x)", DEFINITE, "own-gradient", numpy="np.linalg.cholesky(x)"),
    solver("linalg.eigvalsh(x)", DEFINITE, "own-gradient", numpy="np.linalg.eigvalsh(x)"),
    solver("linalg.eigh(x)[0]", DEFINITE, "own-gradient", numpy="np.linalg.eigvalsh(x)"),
    solver("cholesky_solve(y, x)", f"{TRIANGULAR}, {RIGHT}", "own-gradient"),
    solver("cholesky_inverse(x)", TRIANGULAR.replace("*B, ", ""), "own-gradient"),
    solver("linalg.lu_factor(x)", DOMINANT),
    solver("linalg.qr(x)", TALL),
    solver("linalg.svdvals(x)", TALL, numpy="np.linalg.svd(x, compute_uv=False)"),
    solver("linalg.svd(x, full_matrices=False)[1]", TALL, numpy="np.linalg.svd(x, compute_uv=False)"),
    solver("linalg.pinv(x)", TALL, numpy="np.linalg.pinv(x)"),
    solver("linalg.lstsq(x, y)[0]", f"{TALL}, y=real(*B, side + 2, k)", numpy="np.linalg.pinv(x) @ y"),
    solver("linalg.matrix_rank(x)", TALL, numpy="np.linalg.matrix_rank(x)"),
    solver("linalg.cond(x)", DOMINANT, numpy="np.linalg.cond(x)"),
    solver("linalg.eigvals(x).sum(-1)", DOMINANT, numpy="np.trace(x, 0, -2, -1)"),
    solver("linalg.matrix_exp(x)", "side=min(n, 8), x=unit(*B, side, side)"),
    solver("linalg.householder_product(x, tau)", "side=min(n, 8), x=unit(*B, side + 1, side), tau=unit(*B, side)"),
]
