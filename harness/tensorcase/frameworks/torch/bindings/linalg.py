"""How torch spells solvers, decompositions and functions of matrices."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_FULL = {"full_matrices": True}
_SYMMETRISED = "x + x.transpose(-1, -2).conj()"
_TRIANGLE = "x.triu() if upper else x.tril()"
_SPARE = "x.new_empty(0)"  # an `out` for a result that is not compared, which the call resizes

TABLE: Table = {
    **usual("""
        matrix_power cond inv det logdet solve cholesky cholesky_solve cholesky_inverse eigvalsh qr svdvals pinv
        matrix_rank matrix_exp householder_product
    """),
    "matrix_norm": Binding(keywords={"p": "ord"}),
    "matrix_norm/dtype": Binding(keywords={"p": "ord", "dtype": "dtype=getattr(torch, dtype)"}),
    "slogdet": Binding("torch.linalg.slogdet(x)[1]", forms={"out": f"torch.linalg.slogdet(x, out=({_SPARE}, out))"}),
    "slogdet/sign": "torch.linalg.slogdet(x)[0]",
    "solve_triangular": Binding(keywords={"upper": "upper"}, lacks="transpose"),
    "cholesky/symmetrised": f"torch.linalg.cholesky({_SYMMETRISED}, upper=upper)",
    "cholesky_solve/triangle": f"torch.cholesky_solve(y, {_TRIANGLE}, upper=upper)",
    "cholesky_inverse/triangle": f"torch.cholesky_inverse({_TRIANGLE}, upper=upper)",
    "eigvalsh/symmetrised": f"torch.linalg.eigvalsh({_SYMMETRISED}, UPLO=UPLO)",
    "eigh": Binding(
        "torch.linalg.eigh(x, UPLO=UPLO)[0]", forms={"out": f"torch.linalg.eigh(x, UPLO=UPLO, out=(out, {_SPARE}))"}
    ),
    "eigh/factors": (
        f"w, v = torch.linalg.eigh({_SYMMETRISED}, UPLO=UPLO); (v * w[..., None, :]) @ v.transpose(-1, -2).conj()"
    ),
    "eigvals": "torch.linalg.eigvals(x).sum(-1)",
    "eigvals/squares": "w = torch.linalg.eigvals(x); (w * w).sum(-1)",
    "lu_factor": Binding(lacks="get_infos"),
    "qr/factors": "q, r = torch.linalg.qr(x, mode=mode); q @ r, r.abs()",
    "qr/r": "torch.linalg.qr(x, mode='r')[1].abs()",
    "svd": Binding(
        "torch.linalg.svd(x, full_matrices=full_matrices)[1]",
        forms={"out": f"torch.linalg.svd(x, full_matrices=full_matrices, out=({_SPARE}, out, {_SPARE}))"},
        defaults=_FULL,
    ),
    "svd/factors": Binding(
        "u, s, vh = torch.linalg.svd(x, full_matrices=full_matrices); k = s.shape[-1]; "
        "(u[..., :k] * s[..., None, :]) @ vh[..., :k, :], (u * u.conj()).sum(-2), (vh * vh.conj()).sum(-1)",
        defaults=_FULL,
    ),
    "lstsq": "torch.linalg.lstsq(x, y, rcond=rcond, driver=driver)[0]",
    "lstsq/details": "torch.linalg.lstsq(x, y, driver=driver)[1:]",
}
