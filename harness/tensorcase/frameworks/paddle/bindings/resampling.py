"""How Paddle spells resampling."""

from __future__ import annotations

from ...bindings import Binding, Table

_CORNERS = {"align_corners": True}


def _interpolate(axes: str, refused_modes: str = "", **keywords: str) -> Binding:
    """Return a binding of interpolate. It always names the format, whose default before Paddle 3 fits only images."""
    data_format = f"data_format='N{axes}C' if channels_last else 'NC{axes}'"
    return Binding(
        keywords={"mode": "mode", "channels_last": data_format, **keywords},
        refuses={"mode": refused_modes.split()},
        defaults={"channels_last": None},
    )


TABLE: Table = {
    "interpolate/1d": _interpolate("W", "nearest-exact"),
    "interpolate/2d": _interpolate("HW", "nearest-exact inter-area"),
    "interpolate/3d": _interpolate("DHW", "nearest-exact"),
    "interpolate/antialias": _interpolate("HW", antialias="antialias"),
    "interpolate/overshooting": _interpolate("HW", "lanczos"),
    **dict.fromkeys(("grid_sample", "grid_sample/3d"), Binding(refuses={"mode": ["bicubic"]}, defaults=_CORNERS)),
    **dict.fromkeys(("affine_grid", "affine_grid/3d"), Binding(defaults=_CORNERS)),
    "roi_align": (
        "paddle.vision.ops.roi_align(x, boxes, paddle.to_tensor(boxes_num or [len(boxes)], 'int32'), "
        "output_size if isinstance(output_size, int) else tuple(output_size), "
        "spatial_scale=spatial_scale, sampling_ratio=sampling_ratio, aligned=aligned)"
    ),
}
