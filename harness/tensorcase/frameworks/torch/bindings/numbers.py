"""How torch spells the calls that take a Python number or a dtype."""

from __future__ import annotations

from ...bindings import Binding, Table, usual
from .reductions import NEEDS_AN_AXIS, ONE_AXIS

_DTYPE = {"dtype": "dtype=getattr(torch, dtype)"}  # it takes no dtype by its name

TABLE: Table = {
    **usual("""
        rsub/operator div/reflected floor_divide/reflected remainder/reflected clamp_min clamp_max fill/value
        full_like/value masked_fill/value
    """),
    **{f"clamp/{side}": Binding(keywords={"bound": side}) for side in ("min", "max")},
    "hardtanh/bound": "F.hardtanh(x, -2, bound)",
    "add/factor": Binding(keywords={"factor": "alpha"}),
    "addcmul/factor": "torch.addcmul(x, y, y, value=factor)",
    "pad/value": "F.pad(x, [1, 1], value=value)",
    **{
        f"{name}/dtype": Binding(keywords=_DTYPE)
        for name in ("sum", "nansum", "mean", "nanmean", "norm", "vector_norm")
    },
    "prod/dtype": ONE_AXIS._replace(keywords=_DTYPE),
    **dict.fromkeys(("cumsum/dtype", "cumprod/dtype"), NEEDS_AN_AXIS._replace(keywords=_DTYPE)),
    **{
        f"{name}/dtype": Binding(
            f"torch.{name}(x, dim, dtype=getattr(torch, dtype))",
            forms={"functional": f"F.{name}(x, dim, dtype=getattr(torch, dtype))"},
        )
        for name in ("softmax", "log_softmax")
    },
    "ones_like/dtype": Binding(
        keywords={**_DTYPE, "memory_format": "memory_format=getattr(torch, memory_format + '_format')"}
    ),
    "view/dtype": "x.view(getattr(torch, dtype))",
}
