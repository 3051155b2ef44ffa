"""The built-in operators that torch has, and how it spells each."""

from __future__ import annotations

from ...bindings import Bindings, tables_in
from . import modules

BINDINGS = Bindings(
    function="torch",
    functional="F",
    placement="device=device",
    tables=tables_in(__name__),
    modules=modules.SOURCE,
    sparse_formats=("x.to_sparse()", "x.to_sparse_csr()", "x.to_sparse_csc()", "x.to_sparse(1)", "x.to_sparse_bsr(1)"),
    views={
        "transpose": {"x.transpose(0, -1)": "x.swapaxes(0, -1)"},
        "narrow": {"x.narrow(-1, 1, 1)": "x[..., 1:2]"},
        "unsqueeze": {"x.unsqueeze(1)": "x[:, None]"},
    },
)
