"""How Paddle spells the calls that take a Python number or a dtype."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("""
        rsub/operator floor_divide/reflected remainder/reflected hardtanh/bound scale/factor add/factor fill/value
        full_like/value masked_fill/value pad/value sum/dtype nansum/dtype prod/dtype cumsum/dtype cumprod/dtype
        ones_like/dtype view/dtype
    """),
    "div/reflected": Binding(aka="divide"),
    "clamp/min": Binding(aka="clip"),
    "clamp/max": Binding(aka="clip"),
    "softmax/dtype": "F.softmax(x, -1, dtype=dtype)",
    "log_softmax/dtype": "F.log_softmax(x, -1, dtype=dtype)",
}
