"""How Jittor spells the operators on diagonals, triangles and grids."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_DIAGONAL = {"offset": "diagonal"}

TABLE: Table = {
    **usual("diagonal"),
    **dict.fromkeys(("tril", "triu"), Binding(keywords=_DIAGONAL)),
    "diag": Binding(keywords=_DIAGONAL, lacks="padding_value"),
    "meshgrid": Binding(lacks="indexing"),
}
