"""How Paddle spells convolutions."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table

AXES = {1: "L", 2: "HW", 3: "DHW"}
PLURALS = {"dilation": "dilations", "padding": "paddings", "stride": "strides"}


def _each_end(name: str) -> dict[str, Convention]:
    """Return the conventions of a function that documents a padding for each end of an axis."""
    link = f"https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/nn/functional/{name}_en.html"
    return {"each_end": Convention(True, "The two ends of an axis may have different padding.", link)}


def _convolution(rank: int, aka: str = "") -> Binding:
    """Return the binding of a convolution. Its bias goes by keyword, so that it follows the weight."""
    data_format = f"data_format='N{AXES[rank]}C' if channels_last else 'NC{AXES[rank]}'"
    keywords = {"bias": "bias", "channels_last": data_format}
    return Binding(aka=aka, keywords=keywords, conventions=_each_end(aka or f"conv{rank}d"))


TABLE: Table = {
    **{f"conv{rank}d": _convolution(rank) for rank in AXES},
    **{f"conv_transpose{rank}d": _convolution(rank, f"conv{rank}d_transpose") for rank in AXES},
    "im2col": Binding(keywords=PLURALS, conventions=_each_end("unfold")),
    "fold": Binding(keywords=PLURALS, conventions=_each_end("fold")),
}
