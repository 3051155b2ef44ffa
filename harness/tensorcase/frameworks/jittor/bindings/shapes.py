"""How Jittor spells the operators that rearrange or copy elements."""

from __future__ import annotations

from ...bindings import Table, renamed, usual

TABLE: Table = {
    **usual("""
        reshape flatten unsqueeze permute expand expand/keep repeat repeat_interleave stack split chunk unbind flip
        roll tril triu diag meshgrid clone zeros_like ones_like full_like pad
    """),
    **renamed(cat="concat"),
    "pixel_shuffle": "nn.PixelShuffle(2)(x)",
}
