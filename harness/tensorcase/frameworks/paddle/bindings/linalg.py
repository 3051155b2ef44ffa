"""How Paddle spells solvers, decompositions and functions of matrices."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, renamed, usual

DOCS = "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/linalg/{}_en.html"
ONE_MATRIX = Convention(False, "It takes one matrix, and no batch.", DOCS.format("cholesky_inverse"))
REAL = ("float32", "float64")  # its pages define pinv and cholesky_inverse with a plain transpose
USUAL_RTOL = Convention(1e-15, "The default rcond is 1e-15, whatever the dtype.", DOCS.format("pinv"))
_SYMMETRISED = "x + x.moveaxis(-1, -2).conj()"
_TRIANGLE = "paddle.triu(x) if upper else paddle.tril(x)"

TABLE: Table = {
    **usual("""
        matrix_power matrix_norm cond inv det solve cholesky eigvalsh qr svdvals matrix_rank matrix_exp
        householder_product
    """),
    **renamed(lu_factor="lu"),
    "slogdet": "paddle.linalg.slogdet(x)[1]",
    "slogdet/sign": "paddle.linalg.slogdet(x)[0]",
    "solve_triangular": Binding(aka="triangular_solve", keywords={"upper": "upper"}, lacks="left"),
    "cholesky_solve": "paddle.linalg.cholesky_solve(y, x, upper=upper)",
    "cholesky_inverse": Binding(
        "paddle.linalg.cholesky_inverse(x, upper=upper)", dtypes=REAL, conventions={"batches": ONE_MATRIX}
    ),
    "cholesky/symmetrised": f"paddle.linalg.cholesky({_SYMMETRISED}, upper=upper)",
    "cholesky_solve/triangle": f"paddle.linalg.cholesky_solve(y, {_TRIANGLE}, upper=upper)",
    "cholesky_inverse/triangle": Binding(
        f"paddle.linalg.cholesky_inverse({_TRIANGLE}, upper=upper)", dtypes=REAL, conventions={"batches": ONE_MATRIX}
    ),
    "eigvalsh/symmetrised": f"paddle.linalg.eigvalsh({_SYMMETRISED}, UPLO=UPLO)",
    "eigh": "paddle.linalg.eigh(x, UPLO=UPLO)[0]",
    "eigh/factors": (
        f"w, v = paddle.linalg.eigh({_SYMMETRISED}, UPLO=UPLO); "
        "(v * w.astype(v.dtype).unsqueeze(-2)) @ v.moveaxis(-1, -2).conj()"
    ),
    "eigvals": "paddle.linalg.eigvals(x).sum(-1)",
    "eigvals/squares": "w = paddle.linalg.eigvals(x); (w * w).sum(-1)",
    "qr/factors": "q, r = paddle.linalg.qr(x, mode=mode); q @ r, r.abs()",
    "qr/r": "paddle.linalg.qr(x, mode='r').abs()",
    "svd": "paddle.linalg.svd(x, full_matrices=full_matrices)[1]",
    "svd/factors": (
        "u, s, vh = paddle.linalg.svd(x, full_matrices=full_matrices); k = s.shape[-1]; "
        "(u[..., :k] * s.astype(u.dtype).unsqueeze(-2)) @ vh[..., :k, :], "
        "(u * u.conj()).sum(-2), (vh * vh.conj()).sum(-1)"
    ),
    "pinv": Binding(dtypes=REAL, keywords={"rtol": "rcond"}, lacks="atol", conventions={"usual_rtol": USUAL_RTOL}),
    "lstsq": "paddle.linalg.lstsq(x, y, rcond=rcond, driver=driver)[0]",
    "lstsq/details": "paddle.linalg.lstsq(x, y, driver=driver)[1:]",
}
