"""How Jittor spells the rarer layers."""

from __future__ import annotations

from ...bindings import Binding, Table

TABLE: Table = {
    "upsample": Binding(
        keywords={"mode": "mode", "align_mode": "tf_mode=align_mode == 1"},
        lacks="scale_factor channels_last",
        refuses={"mode": ["nearest-exact", "inter-area"], "size": [6]},  # it takes only a pair for a size
    ),
}
