"""How Paddle spells the rarer decompositions."""

from __future__ import annotations

from ...bindings import Binding, Table

TABLE: Table = {
    "lu_factor_ex": Binding("paddle.linalg.lu(x, get_infos=True)", lacks="check_errors"),
    "lu_factor_ex/info": "paddle.linalg.lu(x, get_infos=True)[2]",
    # It does not say what it returns in place of a part that is not unpacked.
    "lu_unpack": (
        "p, l, u = paddle.linalg.lu_unpack(*paddle.linalg.lu(x), unpack_ludata=unpack_data, "
        "unpack_pivots=unpack_pivots); "
        "(p if unpack_pivots else None, l, u) if unpack_data else (p,)"
    ),
    "eig": "paddle.linalg.eig(x)[0].sum(-1)",
    "eig/vectors": "w, v = paddle.linalg.eig(x); v * w.unsqueeze(-2) @ paddle.linalg.inv(v)",
}
