"""How Jittor spells pooling."""

from __future__ import annotations

from ...bindings import Binding, Table

# It refuses a list for a size by itself, as it takes only a number or a tuple.
TABLE: Table = {
    "avg_pool2d": Binding(lacks="divisor_override channels_last"),
    **dict.fromkeys(("max_pool2d", "max_pool3d"), Binding(lacks="dilation channels_last")),
}
