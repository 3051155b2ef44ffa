"""How Paddle spells matrix products and linear algebra."""

from __future__ import annotations

from ...bindings import Table, renamed, usual

TABLE: Table = {
    **usual("""
        matmul matmul/vector matmul/row matmul/transposed mm bmm mv dot vecdot inner outer kron cross tensordot
        einsum trace addmm baddbmm multi_dot linear/columns bilinear cdist vander renorm matrix_power matrix_norm
        inv det slogdet solve cholesky eigvalsh eigh qr svdvals svd pinv lstsq matrix_rank cond eigvals matrix_exp
        householder_product
    """),
    **renamed(solve_triangular="triangular_solve", lu_factor="lu"),
    "pdist": "paddle.pdist(x, p)",
    "cov": "paddle.linalg.cov(x)",
    "corrcoef": "paddle.linalg.corrcoef(x)",
    "cholesky_solve": "paddle.linalg.cholesky_solve(y, x)",
    "cholesky_inverse": "paddle.linalg.cholesky_inverse(x)",
}
