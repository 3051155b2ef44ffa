"""How torch spells convolutions."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

BIAS = {"bias": "bias"}  # by keyword, so that it follows the weight

TABLE: Table = {
    **{f"conv{rank}d": Binding(keywords=BIAS, lacks="channels_last") for rank in "123"},
    **{
        f"conv_transpose{rank}d": Binding(
            keywords=BIAS, lacks="output_size channels_last", refuses={"padding": ("same", "valid")}
        )
        for rank in "123"
    },
    **usual("im2col fold"),
}
