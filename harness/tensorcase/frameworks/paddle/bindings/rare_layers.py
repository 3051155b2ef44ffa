"""How Paddle spells the rarer layers."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_FORMAT = {"channels_last": "data_format='NHWC' if channels_last else 'NCHW'"}
_FRACTIONAL = Binding(
    keywords={"kernel_size": "kernel_size", "random_u": "random_u", "return_indices": "return_mask"},
    lacks="output_ratio",
)

TABLE: Table = {
    **usual("swish swiglu"),
    "zeropad2d": Binding(keywords=_FORMAT),
    **dict.fromkeys(("fractional_max_pool2d", "fractional_max_pool3d"), _FRACTIONAL),
    "upsample": Binding(keywords={"mode": "mode", **_FORMAT}, refuses={"mode": ["nearest-exact", "inter-area"]}),
}
