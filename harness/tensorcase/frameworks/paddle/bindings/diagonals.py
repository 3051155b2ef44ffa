"""How Paddle spells the operators on diagonals, triangles and grids."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

DIAGONAL = Binding(keywords={"dim1": "axis1", "dim2": "axis2"})

TABLE: Table = {
    **usual("diag diagflat diag_embed"),
    **dict.fromkeys(("tril", "triu"), Binding(keywords={"offset": "diagonal"})),
    "diagonal": DIAGONAL,
    "block_diag": "paddle.block_diag([x, y])",
    "cartesian_prod": "paddle.cartesian_prod([x, y])",
    # Only new releases have `indexing`. Older ones take any keyword and ignore it, which would look like a bug.
    "meshgrid": Binding(lacks="indexing"),
}
