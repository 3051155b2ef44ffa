"""The built-in operators that Paddle has, how it spells each, and what it calls it."""

from __future__ import annotations

from ...bindings import Bindings, tables_in
from . import modules

BINDINGS = Bindings(
    function="paddle",
    functional="F",
    keywords={"dim": "axis", "eps": "epsilon"},
    tables=tables_in(__name__),
    modules=modules.SOURCE,
    sparse_formats=("x.to_sparse_coo(x.ndim)", "x.to_sparse_csr()", "x.to_sparse_coo(1)"),
    differentiable_formats=("x.to_sparse_coo(x.ndim)",),
    views={
        "transpose": {"paddle.moveaxis(x, 0, -1)": "np.moveaxis(x, 0, -1)"},
        "slice": {"paddle.slice(x, [0], [1], [3])": "x[1:3]"},
        "unsqueeze": {"x.unsqueeze(1)": "x[:, None]"},
    },
)
