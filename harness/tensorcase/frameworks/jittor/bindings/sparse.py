"""How Jittor spells the product of a sparse matrix."""

from __future__ import annotations

from ...bindings import Binding, Table

TABLE: Table = {
    # It has one format, and no function that makes it from a dense tensor.
    "sparse.mm": Binding(
        "places = x.nonzero().transpose(); "
        "jt.sparse.spmm(jt.sparse.sparse_array(places, x[places[0], places[1]], x.shape), y)",
        aka="sparse.spmm",
    ),
}
