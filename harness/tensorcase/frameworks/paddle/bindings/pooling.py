"""How Paddle spells pooling."""

from __future__ import annotations

import math

from ...bindings import Binding, Table, usual

_FORMAT_1D = {"channels_last": "data_format='NLC' if channels_last else 'NCL'"}
_FORMAT_2D = {"channels_last": "data_format='NHWC' if channels_last else 'NCHW'"}
_FORMAT_3D = {"channels_last": "data_format='NDHWC' if channels_last else 'NCDHW'"}
_EXCLUSIVE = {"count_include_pad": "exclusive=not count_include_pad"}
_MASK = {"return_indices": "return_mask"}
_AVERAGE = Binding(defaults={"count_include_pad": False})
_POWER = Binding(refuses={"norm_type": [-math.inf]})  # it gives that norm no meaning

TABLE: Table = {
    "avg_pool1d": _AVERAGE._replace(keywords=_EXCLUSIVE, lacks="divisor_override channels_last"),
    "avg_pool2d": _AVERAGE._replace(keywords={**_EXCLUSIVE, **_FORMAT_2D}),
    "avg_pool3d": _AVERAGE._replace(keywords={**_EXCLUSIVE, **_FORMAT_3D}),
    "max_pool1d": Binding(keywords=_MASK, lacks="dilation channels_last"),
    "max_pool2d": Binding(keywords={**_MASK, **_FORMAT_2D}, lacks="dilation"),
    "max_pool3d": Binding(keywords={**_MASK, **_FORMAT_3D}, lacks="dilation"),
    "adaptive_avg_pool1d": Binding(lacks="channels_last"),
    "adaptive_avg_pool2d": Binding(keywords=_FORMAT_2D),
    "adaptive_avg_pool3d": Binding(keywords=_FORMAT_3D),
    **{f"adaptive_max_pool{rank}d": Binding(keywords=_MASK) for rank in (1, 2, 3)},
    **usual("max_unpool1d max_unpool2d max_unpool3d"),
    "lp_pool1d": _POWER._replace(keywords=_FORMAT_1D),
    "lp_pool2d": _POWER._replace(keywords=_FORMAT_2D),
}
