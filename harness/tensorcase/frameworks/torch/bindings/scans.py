"""How torch spells scans, differences and numerical integrals."""

from __future__ import annotations

from ...bindings import Binding, Table, usual
from .reductions import NEEDS_AN_AXIS

TABLE: Table = {
    **usual("diff diff/bool"),
    **dict.fromkeys(("cumsum", "cumprod", "logcumsumexp"), NEEDS_AN_AXIS),
    **dict.fromkeys(("cummax", "cummin"), NEEDS_AN_AXIS._replace(lacks="dtype")),
    **dict.fromkeys(("trapezoid", "cumulative_trapezoid"), Binding(keywords={"points": "x"})),
    "gradient": (
        "slopes = torch.gradient(x, spacing=spacing if points is None else [points], dim=dim, edge_order=edge_order); "
        "slopes[0] if isinstance(dim, int) else slopes"
    ),
}
