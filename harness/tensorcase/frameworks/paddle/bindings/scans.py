"""How Paddle spells scans, differences and numerical integrals."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("cumsum logcumsumexp cummax cummin diff diff/bool"),
    "cumprod": Binding(keywords={"dim": "dim"}),  # this one does not call it `axis`
    **dict.fromkeys(("trapezoid", "cumulative_trapezoid"), Binding(keywords={"points": "x"})),
}
