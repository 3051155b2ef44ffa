"""How Paddle spells the operators that reshape, reorder, repeat or copy."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, renamed, usual

DOCS = "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle"
_ZERO_KEEPS = Convention(
    True, "A 0 in the shape copies the size of the same axis of the input.", f"{DOCS}/reshape_en.html"
)

TABLE: Table = {
    **usual("""
        view unflatten ravel squeeze unsqueeze atleast_1d atleast_2d atleast_3d t moveaxis expand broadcast_to
        expand_as tile repeat repeat_interleave/each flip roll
    """),
    **renamed(transpose="swapaxes", view_as_real="as_real", view_as_complex="as_complex"),
    "reshape": Binding(conventions={"zero_keeps": _ZERO_KEEPS}),
    "flatten": Binding(keywords={"start_dim": "start_axis", "end_dim": "stop_axis"}),
    "permute": Binding("paddle.transpose(x, order)", aka="transpose"),
    "broadcast_tensors": "paddle.broadcast_tensors([x, y])",
    "repeat_interleave": Binding(refuses={"times": [0]}),
    "rot90": Binding(keywords={"turns": "k", "dims": "axes"}),
    **dict.fromkeys(("clone", "contiguous", "zeros_like", "ones_like", "full_like"), Binding(lacks="memory_format")),
}
