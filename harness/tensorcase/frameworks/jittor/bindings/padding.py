"""How Jittor spells padding, and the shuffles of an image."""

from __future__ import annotations

from ...bindings import Binding, Table

# It has no negative widths, for which it writes a kernel that does not compile.
_PAD = Binding(
    lacks="data_format",
    fixed={"pad_from_left_axis": False},
    refuses={"widths": [[-1, 1], [-1, 1, 1, -1], [-1, 1, 1, -1, 0, -1]]},
)

TABLE: Table = {
    **dict.fromkeys(("pad", "pad/1d", "pad/3d"), _PAD),
    "pixel_shuffle": Binding("nn.PixelShuffle(factor)(x)", lacks="channels_last"),
}
