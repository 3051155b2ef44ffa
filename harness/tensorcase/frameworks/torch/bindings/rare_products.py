"""How torch spells the rarer products and the general norm."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("ormqr cross/linalg"),
    "vander/linalg": Binding(keywords={"columns": "N"}),
    "chain_matmul": "torch.chain_matmul(x, *[y] * repeats, *([] if z is None else [z]))",
    "norm/linalg": Binding(keywords={"dtype": "dtype=dtype and getattr(torch, dtype)"}),
}
