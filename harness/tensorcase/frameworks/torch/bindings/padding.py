"""How torch spells padding, and the shuffles of an image."""

from __future__ import annotations

from ...bindings import Binding, Table

TABLE: Table = {
    **dict.fromkeys(("pad", "pad/1d", "pad/3d"), Binding(lacks="data_format", fixed={"pad_from_left_axis": False})),
    **dict.fromkeys(("pixel_shuffle", "pixel_unshuffle", "channel_shuffle"), Binding(lacks="channels_last")),
}
