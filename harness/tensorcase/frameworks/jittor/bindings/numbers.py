"""How Jittor spells the calls that take a Python number or a dtype."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("rsub/operator floor_divide/reflected fill/value full_like/value masked_fill/value"),
    "div/reflected": Binding(aka="divide"),
    "remainder/reflected": Binding(aka="mod"),
    **{f"clamp/{side}": Binding(keywords={"bound": f"{side}_v"}) for side in ("min", "max")},
    "hardtanh/bound": "nn.hardtanh(x, -2, bound)",
    "pad/value": "nn.pad(x, [1, 1], value=value)",
}
