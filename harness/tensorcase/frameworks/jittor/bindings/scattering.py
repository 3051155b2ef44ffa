"""How Jittor spells the functions that write by an index, a mask or a slice."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("scatter/reduce masked_fill masked_fill/tensor fill zero assign"),
    "scatter": Binding(fixed={"broadcasts": False}),
    "scatter_add": "jt.scatter(x, dim, i, y, 'add')",
    # It has only the form that writes in place, which asserts that the index runs along the first axis.
    "index_add": Binding("total = x.clone(); total.index_add_(dim, i, y); total", lacks="alpha", fixed={"dim": 0}),
}
