"""How torch spells the operators that rearrange or copy elements."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("""
        reshape view flatten unflatten ravel squeeze unsqueeze transpose t permute moveaxis expand expand/keep
        broadcast_to expand_as broadcast_tensors tile repeat repeat_interleave repeat_interleave/each cat stack
        hstack vstack dstack column_stack split chunk tensor_split unbind narrow select flip fliplr flipud roll
        rot90 tril triu diag diagflat diagonal diag_embed block_diag cartesian_prod meshgrid atleast_3d unfold clone
        contiguous zeros_like ones_like full_like view_as_real view_as_complex pad pad/1d pad/3d pixel_shuffle
        pixel_unshuffle channel_shuffle
    """),
    "contiguous/channels_last": "x.contiguous(memory_format=torch.channels_last)",
}
