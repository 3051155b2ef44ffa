"""How torch spells the operators on sequences."""

from __future__ import annotations

from ...bindings import Binding, Table

TABLE: Table = {
    "diff/padded": (
        "torch.diff(x, n=order, dim=dim, prepend=None if ends == 'after' else y, "
        "append=None if ends == 'before' else y)"
    ),
    "segment_reduce": Binding(keywords={"sizes": "lengths", "dim": "axis"}),
}
