"""How torch spells the rarer solvers."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("inv_ex solve_ex tensorinv tensorsolve"),
    "lu_solve": Binding(
        "torch.linalg.lu_solve(*torch.linalg.lu_factor(x), y, left=left, adjoint=trans == 'C')",
        refuses={"trans": ["T"]},
    ),
    "lu_solve/old": "torch.lu_solve(y, *torch.lu(x))",
    "ldl_solve": "torch.linalg.ldl_solve(*torch.linalg.ldl_factor(x, hermitian=hermitian), y, hermitian=hermitian)",
    "triangular_solve": "torch.triangular_solve(y, x, upper=upper, transpose=transpose, unitriangular=unitriangular)",
}
