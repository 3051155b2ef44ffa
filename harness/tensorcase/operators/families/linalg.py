"""Matrix products and linear algebra. A decomposition is compared only in its parts that are unique."""

from typing import Any

from tensorcase.model.dtypes import INEXACT
from tensorcase.operators.families.spelling import ALL_THREE, TWO, function, functional
from tensorcase.operators.specification import Operator

SIDE = "side=min(n, 33)"
DOMINANT = f"{SIDE}, x=tensor(f'2 * U - 1 + {{side + 1}} * np.eye({{side}})', *B, side, side)"
DEFINITE = f"{SIDE}, x=tensor(f'U + np.swapaxes(U, -1, -2) + {{2 * side}} * np.eye({{side}})', *B, side, side)"
TRIANGULAR = f"{SIDE}, x=tensor(f'np.tril(U) + {{side}} * np.eye({{side}})', *B, side, side)"
TALL = f"{SIDE}, x=tensor(f'2 * U - 1 + {{side + 1}} * np.eye({{side + 2}}, {{side}})', *B, side + 2, side)"
RIGHT = "y=real(*B, side, k)"
SCALED = "beta=pick(1, 2, 0), alpha=pick(1, 3)"
VECTORS = "x=real(n), y=real(n)"
BATCHES = "y=real(b, m, k), z=real(b, k, n)"


def solver(call: str, frameworks: str, arguments: str, traits: str = "", **more: Any) -> Operator:
    return function(call, frameworks, arguments, traits, dtypes=INEXACT, **more)


def accumulating(name: str, frameworks: str, arguments: str, product: str) -> Operator:
    call = f"{name}(x, y, z, beta=beta, alpha=alpha)"
    return function(call, frameworks, f"{arguments}, {SCALED}", numpy=f"beta * x + alpha * {product}")


OPERATORS = [
    function(
        "matmul(x, y)",
        ALL_THREE,
        "x=real(*broadcast(B), m, k), y=real(*broadcast(B), k, n)",
        numpy="x @ y",
        forms={"operator": "x @ y"},
    ),
    function("matmul(x, y)", ALL_THREE, "x=real(*B, m, k), y=real(k)", name="matmul/vector", numpy="x @ y"),
    function("matmul(x, y)", TWO, "x=real(k), y=real(*B, k, n)", name="matmul/row", numpy="x @ y"),
    function(
        "matmul(x, y, True, True)",
        "paddle",
        "x=real(*B, k, m), y=real(*B, n, k)",
        name="matmul/transposed",
        numpy="(y @ x).swapaxes(-1, -2)",
    ),
    function("mm(x, y)", TWO, "x=real(m, k), y=real(k, n)", numpy="x @ y"),
    function("bmm(x, y)", TWO, "x=real(b, m, k), y=real(b, k, n)", numpy="x @ y", jittor="nn.bmm(x, y)"),
    function("mv(x, y)", TWO, "x=real(m, k), y=real(k)", numpy="x @ y"),
    function("dot(x, y)", TWO, VECTORS, numpy="x @ y"),
    function("vdot(x, y)", "torch", VECTORS, numpy="np.vdot(x, y)"),
    function("linalg.vecdot(x, y)", TWO, "x=real(*S1), y=real(*S1)", numpy="(x.conj() * y).sum(-1)"),
    function("inner(x, y)", TWO, "x=real(m, k), y=real(n, k)", numpy="np.inner(x, y)"),
    function("outer(x, y)", ALL_THREE, "x=real(m), y=real(n)", numpy="np.outer(x, y)"),
    function("kron(x, y)", TWO, "x=real(m, n), y=real(*B, 2)", numpy="np.kron(x, y)"),
    function(
        "cross(x, y, dim)",
        ALL_THREE,
        "dim=axis(S1), x=real(*put(S1, dim, 3)), y=real(*put(S1, dim, 3))",
        numpy="np.cross(x, y, axis=dim)",
    ),
    function("tensordot(x, y, 2)", TWO, "x=real(m, j, k), y=real(j, k, n)", numpy="np.tensordot(x, y, 2)"),
    function(
        "einsum(equation, x, y)",
        TWO,
        "rows=min(m, 67), x=real(b, rows, k), y=real(b, k, rows), "
        "equation=pick('bij,bjk->bik', 'bij,bji->b', 'bij,cji->ijc')",
        numpy="np.einsum(equation, x, y)",
    ),
    function("trace(x)", TWO, "x=real(m, n)", numpy="np.trace(x)"),
    accumulating("addmm", TWO, "x=real(*broadcast([m, n])), y=real(m, k), z=real(k, n)", "y @ z"),
    accumulating("addmv", "torch", "x=real(m), y=real(m, k), z=real(k)", "y @ z"),
    accumulating("addr", "torch", "x=real(m, n), y=real(m), z=real(n)", "np.outer(y, z)"),
    accumulating("baddbmm", TWO, f"x=real(b, m, n), {BATCHES}", "y @ z"),
    accumulating("addbmm", "torch", f"x=real(m, n), {BATCHES}", "(y @ z).sum(0)"),
    function("linalg.multi_dot([x, y, z])", TWO, "x=real(m, j), y=real(j, k), z=real(k, n)", numpy="x @ y @ z"),
    functional(
        "linear(x, weight, bias)",
        "torch jittor",
        "x=real(*B, m, k), weight=real(n, k), bias=real(n)",
        numpy="x @ weight.T + bias",
    ),
    functional(
        "linear(x, weight, bias)",
        "paddle",
        "x=real(*B, m, k), weight=real(k, n), bias=real(n)",
        name="linear/columns",
        numpy="x @ weight + bias",
    ),
    functional(
        "bilinear(x, y, weight)",
        TWO,
        "x=real(b, m), y=real(b, n), weight=real(k, m, n)",
        numpy="np.einsum('bm,bn,kmn->bk', x, y, weight)",
    ),
    function(
        "cdist(x, y, p)",
        TWO,
        "x=real(*B, m, k), y=real(*B, n, k), p=pick(2.0, 1.0, 3.0)",
        "selects compound",
    ),
    functional(
        "pdist(x, p)", "torch", "x=real(min(m, 67), k), p=pick(2.0, 1.0)", "compound", paddle="paddle.pdist(x, p)"
    ),
    function("cov(x)", "torch", "x=real(min(m, 33), n)", "compound", paddle="paddle.linalg.cov(x)", numpy="np.cov(x)"),
    function(
        "corrcoef(x)", "torch", "x=tensor('8 * U', min(m, 33), n)", "compound", paddle="paddle.linalg.corrcoef(x)"
    ),
    function("vander(x, 3)", TWO, "x=real(n)", numpy="np.vander(x, 3)"),
    function("renorm(x, 2.0, dim, 3.0)", TWO, "x=real(*S2), dim=axis(S2)"),
    function("linalg.matrix_power(x, power)", TWO, f"{SIDE}, x=real(*B, side, side), power=pick(2, 0, 3)"),
    solver("linalg.matrix_norm(x, p)", TWO, f"{TALL}, p=pick('fro', 1, 'nuc')", "selects"),
    solver("linalg.inv(x)", ALL_THREE, DOMINANT, numpy="np.linalg.inv(x)"),
    solver("linalg.det(x)", ALL_THREE, DOMINANT, numpy="np.linalg.det(x)"),
    solver("linalg.slogdet(x)[1]", TWO, DOMINANT, numpy="np.linalg.slogdet(x)[1]"),
    solver("logdet(x)", "torch", DEFINITE, numpy="np.linalg.slogdet(x)[1]"),
    solver("linalg.solve(x, y)", ALL_THREE, f"{DOMINANT}, {RIGHT}", numpy="np.linalg.solve(x, y)"),
    solver(
        "linalg.solve_triangular(x, y, upper=False)",
        "torch",
        f"{TRIANGULAR}, {RIGHT}",
        paddle="paddle.linalg.triangular_solve(x, y, upper=False)",
        numpy="np.linalg.solve(x, y)",
        aka={"paddle": "triangular_solve"},
    ),
    # These read one triangle, and give the gradient that keeps the operand symmetric or triangular.
    solver("linalg.cholesky(x)", ALL_THREE, DEFINITE, "own-gradient", numpy="np.linalg.cholesky(x)"),
    solver("linalg.eigvalsh(x)", TWO, DEFINITE, "own-gradient", numpy="np.linalg.eigvalsh(x)"),
    solver("linalg.eigh(x)[0]", TWO, DEFINITE, "own-gradient", numpy="np.linalg.eigvalsh(x)"),
    solver(
        "cholesky_solve(y, x)",
        "torch",
        f"{TRIANGULAR}, {RIGHT}",
        "own-gradient",
        paddle="paddle.linalg.cholesky_solve(y, x)",
    ),
    solver(
        "cholesky_inverse(x)",
        "torch",
        TRIANGULAR.replace("*B, ", ""),
        "own-gradient",
        paddle="paddle.linalg.cholesky_inverse(x)",
    ),
    solver("linalg.lu_factor(x)", "torch", DOMINANT, paddle="paddle.linalg.lu(x)", aka={"paddle": "lu"}),
    solver("linalg.qr(x)", TWO, TALL),
    solver("linalg.svdvals(x)", TWO, TALL, numpy="np.linalg.svd(x, compute_uv=False)"),
    solver("linalg.svd(x, full_matrices=False)[1]", TWO, TALL, numpy="np.linalg.svd(x, compute_uv=False)"),
    solver("linalg.pinv(x)", TWO, TALL, numpy="np.linalg.pinv(x)"),
    solver("linalg.lstsq(x, y)[0]", TWO, f"{TALL}, y=real(*B, side + 2, k)", numpy="np.linalg.pinv(x) @ y"),
    solver("linalg.matrix_rank(x)", TWO, TALL, numpy="np.linalg.matrix_rank(x)"),
    solver("linalg.cond(x)", TWO, DOMINANT, numpy="np.linalg.cond(x)"),
    solver("linalg.eigvals(x).sum(-1)", TWO, DOMINANT, numpy="np.trace(x, 0, -2, -1)"),
    solver("linalg.matrix_exp(x)", TWO, "side=min(n, 8), x=unit(*B, side, side)"),
    solver("linalg.householder_product(x, tau)", TWO, "side=min(n, 8), x=unit(*B, side + 1, side), tau=unit(*B, side)"),
]
