"""How Paddle spells the operators that rearrange or copy elements."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual

TABLE: Table = {
    **usual("""
        reshape view flatten unflatten squeeze unsqueeze t moveaxis expand expand/keep broadcast_to expand_as tile
        repeat_interleave repeat_interleave/each stack hstack vstack dstack column_stack split chunk tensor_split
        unbind unstack slice strided_slice crop flip roll rot90 tril triu diag diagflat diagonal diag_embed meshgrid
        atleast_3d unfold clone contiguous zeros_like ones_like full_like pad pixel_shuffle pixel_unshuffle
        channel_shuffle temporal_shift
    """),
    **renamed(cat="concat", view_as_real="as_real", view_as_complex="as_complex"),
    "permute": Binding("paddle.transpose(x, order)", aka="transpose"),
    "broadcast_tensors": "paddle.broadcast_tensors([x, y])",
    "block_diag": "paddle.block_diag([x, y])",
    "cartesian_prod": "paddle.cartesian_prod([x, y])",
    "pad/1d": "F.pad(x, [1, 1], mode, data_format='NCL')",
    "pad/3d": "F.pad(x, [1, 0, 0, 1, 1, 1], mode, data_format='NCDHW')",
}
