"""How Jittor spells indexing and assignment."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("""
        getitem/integer getitem/slice getitem/index getitem/inner getitem/pair getitem/list getitem/mask
        setitem/integer setitem/slice setitem/index setitem/inner setitem/mask setitem/row-mask
        setitem/masked-update index_select gather masked_fill nonzero embedding one_hot
    """),
    "scatter": "jt.scatter(x, x.ndim - 1, i, y)",
    "scatter_add": "jt.scatter(x, dim % x.ndim, i, y, 'add')",
}
