"""How torch spells matrix products and linear algebra."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = usual("""
    matmul matmul/vector matmul/row mm bmm mv dot vdot vecdot inner outer kron cross tensordot einsum trace addmm
    addmv addr baddbmm addbmm multi_dot linear bilinear cdist pdist cov corrcoef vander renorm matrix_power
    matrix_norm inv det slogdet logdet solve solve_triangular cholesky eigvalsh eigh cholesky_solve cholesky_inverse
    lu_factor qr svdvals svd pinv lstsq matrix_rank cond eigvals matrix_exp householder_product
""")
