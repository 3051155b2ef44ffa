"""How Paddle spells indexing and assignment."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual

TABLE: Table = {
    **usual("""
        getitem/integer getitem/slice getitem/index getitem/inner getitem/pair getitem/list getitem/mask
        setitem/integer setitem/slice setitem/index setitem/inner setitem/mask setitem/row-mask
        setitem/masked-update gather/rows take gather_nd index_sample multiplex masked_select masked_fill
        masked_fill/tensor masked_scatter nonzero put_along_axis/reduce scatter/rows scatter_nd_add scatter_nd
        index_put select_scatter diagonal_scatter fill zero fill_diagonal assign embedding one_hot segment_sum
        segment_mean segment_max
    """),
    **renamed(take_along_dim="take_along_axis"),
    "index_select": "paddle.index_select(x, i, dim)",
    "scatter": Binding("paddle.put_along_axis(x, i, y, -1)", aka="put_along_axis"),
    "index_add": "paddle.index_add(x, i, dim, y)",
    "index_fill": "paddle.index_fill(x, i, dim, 2)",
    "slice_scatter": "paddle.slice_scatter(x, y, [0], [0], [len(x)], [2])",
}
