"""How Jittor spells convolutions."""

from __future__ import annotations

from ...bindings import Binding, Table

BIAS = {"bias": "bias"}  # by keyword, so that it follows the weight
NAMED_PADDING = {"padding": ("same", "valid")}


def _tuples(names: str) -> dict[str, str]:
    """Return arguments for options whose values for each axis Jittor takes only as a tuple."""
    return {name: f"{name}=tuple({name}) if isinstance({name}, list) else {name}" for name in names.split()}


TRANSPOSED = {**BIAS, **_tuples("stride padding output_padding dilation")}
BLOCKS = _tuples("kernel_size dilation padding stride")

TABLE: Table = {
    **dict.fromkeys(("conv2d", "conv3d"), Binding(keywords=BIAS, lacks="channels_last", refuses=NAMED_PADDING)),
    "conv_transpose2d": Binding(keywords=TRANSPOSED, lacks="output_size channels_last", refuses=NAMED_PADDING),
    "conv_transpose3d": Binding(keywords=TRANSPOSED, lacks="groups output_size channels_last", refuses=NAMED_PADDING),
    **dict.fromkeys(("im2col", "fold"), Binding(keywords=BLOCKS)),
}
