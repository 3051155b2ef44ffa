"""How Paddle spells the functions that write by an index, a mask or a slice."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("""
        scatter/rows scatter_nd_add scatter_nd select_scatter masked_fill masked_fill/tensor masked_scatter fill zero
        fill_diagonal segment_sum segment_mean segment_max segment_min
    """),
    "scatter": Binding("paddle.put_along_axis(x, i, y, dim, broadcast=broadcasts)", aka="put_along_axis"),
    "put_along_axis/reduce": Binding(keywords={"broadcasts": "broadcast"}),
    "index_add": "paddle.index_add(x, i, dim, y, alpha=alpha)",
    "index_add/scaled": "paddle.index_add(x, i, dim, y, alpha=alpha)",
    "index_fill": "paddle.index_fill(x, i, dim, value)",
    "index_put": "paddle.index_put(x, (i,), y, accumulate=accumulate)",
    "index_put/pair": "paddle.index_put(x, (i, j), y, accumulate=accumulate)",
    "index_put/mask": "paddle.index_put(x, (m,), y, accumulate=accumulate)",
    "slice_scatter": Binding(
        "paddle.slice_scatter(x, y, [dim], [start], [end], [step])", refuses={"start": [None], "end": [None]}
    ),
    "diagonal_scatter": Binding(keywords={"dim1": "axis1", "dim2": "axis2"}),
    "assign": "paddle.assign(y, x)",
}
