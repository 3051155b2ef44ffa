"""How Paddle spells the functions that read by an index or a mask."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("gather/rows take gather_nd index_sample masked_select"),
    "index_select": "paddle.index_select(x, i, dim)",
    "take_along_dim": Binding(aka="take_along_axis", keywords={"broadcasts": "broadcast"}, refuses={"dim": [None]}),
    "multiplex": "paddle.multiplex([x, y], i)",
    # Its documentation gives each part of the tuple the shape [z, 1], and its newer releases give [z].
    "nonzero": Binding(
        "found = paddle.nonzero(x, as_tuple=as_tuple); [each.flatten() for each in found] if as_tuple else found",
        forms={"out": "paddle.nonzero(x, out=out)"},
    ),
}
