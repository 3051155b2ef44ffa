"""How torch spells embeddings and one-hot vectors."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_ADJUSTED = "max_norm=max_norm, norm_type=norm_type, scale_grad_by_freq=scale_grad_by_freq"

TABLE: Table = {
    **usual("embedding embedding_bag one_hot"),
    **dict.fromkeys(("embedding/sparse", "embedding_bag/sparse"), Binding(keywords={"sparse": "sparse"})),
    "embedding/adjusted": (
        f"own = table.clone(); F.embedding(i, own, padding_idx=padding_idx, {_ADJUSTED}), own.detach()"
    ),
    "embedding_bag/adjusted": (f"own = table.clone(); F.embedding_bag(i, own, mode=mode, {_ADJUSTED}), own.detach()"),
    "embedding_bag/weighted": (
        "F.embedding_bag(i, table, offsets=offsets, mode='sum', per_sample_weights=weights, "
        "include_last_offset=include_last_offset, padding_idx=padding_idx)"
    ),
}
