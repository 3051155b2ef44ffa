"""How torch spells indexing and assignment."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = usual("""
    getitem/integer getitem/slice getitem/index getitem/inner getitem/pair getitem/list getitem/mask setitem/integer
    setitem/slice setitem/index setitem/inner setitem/mask setitem/row-mask setitem/masked-update index_select
    gather take_along_dim take masked_select masked_fill masked_fill/tensor masked_scatter nonzero argwhere scatter
    scatter_add scatter_reduce index_add index_copy index_fill index_reduce index_put put select_scatter
    slice_scatter diagonal_scatter fill zero fill_diagonal copy embedding embedding_bag embedding_bag/weighted
    one_hot
""")
