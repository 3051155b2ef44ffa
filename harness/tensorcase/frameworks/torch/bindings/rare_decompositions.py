"""How torch spells the rarer decompositions."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("cholesky_ex lu_factor_ex lu/factors ldl_factor ldl_factor_ex polar/matrix matrix_sqrth geqrf"),
    "cholesky_ex/info": "torch.linalg.cholesky_ex(x, upper=upper).info",
    "lu_factor_ex/info": "torch.linalg.lu_factor_ex(x).info",
    "inv_ex/info": "torch.linalg.inv_ex(x).info",
    "lu_unpack": "torch.lu_unpack(*torch.linalg.lu_factor(x), unpack_data=unpack_data, unpack_pivots=unpack_pivots)",
    "eig": "torch.linalg.eig(x)[0].sum(-1)",
    "eig/vectors": "w, v = torch.linalg.eig(x); v * w.unsqueeze(-2) @ torch.linalg.inv(v)",
    "svd/old": Binding(
        "torch.svd(x, some=some, compute_uv=compute_uv)[1]",
        forms={"out": "torch.svd(x, some=some, compute_uv=compute_uv, out=(x.new_empty(0), out, x.new_empty(0)))"},
    ),
    "svd/old_vectors": (
        "u, s, v = torch.svd(x, some=some); count = s.shape[-1]; "
        "u[..., :count] * s[..., None, :] @ v[..., :count].transpose(-1, -2).conj(), u.shape[-1], v.shape[-1]"
    ),
}
