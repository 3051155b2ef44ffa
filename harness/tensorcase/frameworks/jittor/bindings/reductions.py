"""How Jittor spells reductions, scans and sorting."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("""
        sum/whole mean/whole max/whole min/whole sum/axes mean/axes prod prod/whole var/biased std/whole norm/p
        cumsum cumprod sort topk kthvalue searchsorted
    """),
    **{name: f"jt.{name}(x, dim, keepdims=keepdim)" for name in ("sum", "mean", "max", "min")},
    "all": "jt.all(x, dim)",
    "any": "jt.any(x, dim)",
    "argmax": "jt.argmax(x, dim, keepdim)[0]",
    "argmin": "jt.argmin(x, dim, keepdim)[0]",
    "logsumexp": "nn.logsumexp(x, dim, keepdim)",
    "argsort": "jt.argsort(x, dim)[0]",
    "unique": "jt.unique(x)",
}
