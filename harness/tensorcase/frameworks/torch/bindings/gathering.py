"""How torch spells the functions that read by an index or a mask."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("index_select gather masked_select nonzero argwhere"),
    "gather/sparse": Binding(keywords={"sparse_grad": "sparse_grad"}),
    "take_along_dim": Binding(lacks="broadcasts"),
    "take": Binding(lacks="mode"),
}
