"""How torch spells the functions that write by an index, a mask or a slice."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("""
        scatter_add scatter_reduce index_add index_copy index_fill index_reduce put select_scatter slice_scatter
        diagonal_scatter masked_fill masked_fill/tensor masked_scatter fill zero copy
    """),
    "scatter": Binding(fixed={"broadcasts": False}),
    "scatter/reduce": Binding(keywords={"reduce": "reduce"}),
    "index_add/scaled": Binding(keywords={"alpha": "alpha"}),
    "index_put": "torch.index_put(x, (i,), y, accumulate=accumulate)",
    "index_put/pair": "torch.index_put(x, (i, j), y, accumulate=accumulate)",
    "index_put/mask": "torch.index_put(x, (m,), y, accumulate=accumulate)",
    "fill_diagonal": Binding(lacks="offset"),
}
