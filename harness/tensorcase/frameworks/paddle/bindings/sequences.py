"""How Paddle spells the operators on sequences."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("sequence_mask shard_index"),
    "diff/padded": (
        "paddle.diff(x, n=order, axis=dim, prepend=None if ends == 'after' else y, "
        "append=None if ends == 'before' else y)"
    ),
}
