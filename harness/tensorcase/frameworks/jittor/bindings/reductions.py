"""How Jittor spells reductions."""

from __future__ import annotations

import math

from ...bindings import Binding, Table, usual

ONE_AXIS = Binding(refuses={"dim": [[0], [0, -1], [-1, -2], [0, 1, 2]]})  # it takes no list of axes
_AXES = "() if dim is None else dim"  # it takes no None for all the axes

TABLE: Table = {
    **usual("prod/whole"),
    **{name: f"jt.{name}(x, {_AXES}, keepdims=keepdim)" for name in ("sum", "mean", "prod", "max", "min")},
    **{name: Binding(f"jt.{name}(x, {_AXES})", lacks="keepdim") for name in ("all", "any")},
    "logsumexp": f"nn.logsumexp(x, {_AXES}, keepdims=keepdim)",
    # These two return the values after the indices.
    "argmax": Binding("jt.argmax(x, dim, keepdims=keepdim)[0]", lacks="dtype"),
    "argmin": Binding("jt.argmin(x, dim, keepdims=keepdim)[0]", lacks="dtype", refuses={"dim": [None]}),
    "var": Binding(
        keywords={"dim": "dims=[dim] if isinstance(dim, int) else dim", "keepdim": "keepdims"},
        lacks="correction",
        defaults={"unbiased": False},
    ),
    "std": ONE_AXIS._replace(lacks="unbiased correction"),
    "norm": Binding(
        refuses={"p": ["fro", math.inf, -math.inf, 3, 0, 1.5, -1], "dim": [None]},
        defaults={"dim": -1},
    ),
}
