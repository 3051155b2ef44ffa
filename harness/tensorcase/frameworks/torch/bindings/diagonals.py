"""How torch spells the operators on diagonals, triangles and grids."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_DIAGONAL = {"offset": "diagonal"}

TABLE: Table = {
    **usual("diagflat diagonal diag_embed block_diag cartesian_prod meshgrid"),
    **dict.fromkeys(("tril", "triu"), Binding(keywords=_DIAGONAL)),
    "diag": Binding(keywords=_DIAGONAL, lacks="padding_value"),
}
