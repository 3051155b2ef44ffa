"""How Jittor spells matrix products and linear algebra."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("matmul matmul/vector outer cross linear inv det solve cholesky"),
    "bmm": "nn.bmm(x, y)",
}
