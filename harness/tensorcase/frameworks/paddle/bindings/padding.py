"""How Paddle spells padding, and the shuffles of an image."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_IMAGES = Binding(keywords={"channels_last": "data_format='NHWC' if channels_last else 'NCHW'"})

TABLE: Table = {
    **usual("pad"),
    # Old releases do not infer the format of an input that is no batch of images.
    "pad/1d": Binding(keywords={"data_format": "data_format=data_format or 'NCL'"}),
    "pad/3d": Binding(keywords={"data_format": "data_format=data_format or 'NCDHW'"}),
    **dict.fromkeys(("pixel_shuffle", "pixel_unshuffle", "channel_shuffle", "temporal_shift"), _IMAGES),
}
