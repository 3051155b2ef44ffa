"""How Paddle spells the calls that take a Python number or a dtype."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_ASKED = Binding(keywords={"dtype": "dtype"})  # its place differs from function to function

TABLE: Table = {
    **usual("""
        rsub/operator floor_divide/reflected remainder/reflected scale/factor fill/value full_like/value
        masked_fill/value view/dtype
    """),
    "div/reflected": Binding(aka="divide"),
    **{f"clamp/{side}": Binding(aka="clip", keywords={"bound": side}) for side in ("min", "max")},
    "hardtanh/bound": "F.hardtanh(x, -2, bound)",
    "add/factor": Binding(keywords={"factor": "alpha"}),
    "pad/value": "F.pad(x, [1, 1], value=value)",
    **{
        f"{name}/dtype": _ASKED
        for name in ("sum", "nansum", "mean", "prod", "norm", "vector_norm", "cumsum", "logcumsumexp")
    },
    **dict.fromkeys(("softmax/dtype", "log_softmax/dtype"), _ASKED),
    "cumprod/dtype": Binding(keywords={"dtype": "dtype", "dim": "dim"}),  # this one does not call it `axis`
    "ones_like/dtype": _ASKED._replace(lacks="memory_format"),
}
