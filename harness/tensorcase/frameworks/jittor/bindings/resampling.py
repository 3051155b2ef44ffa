"""How Jittor spells resampling."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_RECOMPUTES = {"recompute_scale_factor": True}  # it uses a factor only to find the size

TABLE: Table = {
    **usual("affine_grid affine_grid/3d"),
    **dict.fromkeys(("grid_sample", "grid_sample/3d"), Binding(refuses={"mode": ["bicubic"]})),
    "interpolate/2d": Binding(
        keywords={"mode": "mode", "align_mode": "tf_mode=align_mode == 1"},
        lacks="channels_last",
        fixed=_RECOMPUTES,
        refuses={"mode": ["nearest-exact", "inter-area"]},
    ),
    "interpolate/overshooting": Binding(
        keywords={"mode": "mode"}, lacks="antialias channels_last", fixed=_RECOMPUTES, refuses={"mode": ["lanczos"]}
    ),
}
