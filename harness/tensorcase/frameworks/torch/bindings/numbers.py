"""How torch spells the calls that take a Python number or a dtype."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("""
        rsub/operator div/reflected floor_divide/reflected remainder/reflected clamp/min clamp/max clamp_min
        clamp_max hardtanh/bound add/factor addcmul/factor fill/value full_like/value masked_fill/value pad/value
    """),
    **{
        f"{name}/dtype": f"torch.{name}(x, -1, dtype=getattr(torch, dtype))"
        for name in ("sum", "nansum", "mean", "prod", "cumsum", "cumprod", "softmax", "log_softmax")
    },
    "ones_like/dtype": "torch.ones_like(x, dtype=getattr(torch, dtype))",
    "view/dtype": "x.view(getattr(torch, dtype))",
}
