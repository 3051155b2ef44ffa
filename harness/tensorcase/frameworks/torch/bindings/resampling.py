"""How torch spells resampling."""

from __future__ import annotations

from ...bindings import Binding, Table

_MODE = {"mode": "mode"}  # by keyword, since the third place is scale_factor's

TABLE: Table = {
    **{f"interpolate/{rank}d": Binding(keywords=_MODE, lacks="align_mode channels_last") for rank in "123"},
    "interpolate/antialias": Binding(keywords={**_MODE, "antialias": "antialias"}, lacks="channels_last"),
    "interpolate/overshooting": Binding(keywords=_MODE, lacks="channels_last"),
    # It warns unless align_corners is passed.
    **dict.fromkeys(
        ("grid_sample", "grid_sample/3d", "affine_grid", "affine_grid/3d"), Binding(defaults={"align_corners": None})
    ),
}
