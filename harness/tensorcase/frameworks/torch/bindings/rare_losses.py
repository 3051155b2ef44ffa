"""How torch spells the rarer losses."""

from __future__ import annotations

from ...bindings import Binding, Table

_WEIGHTS = {"bias": "linear_bias", "class_weight": "weight"}
_CHUNKS = (
    "options=torch.nn.LinearCrossEntropyOptions("
    "batch_chunk_size=chunk_size, chunking_method=None if chunk_size else 'auto')"
)

TABLE: Table = {
    "linear_cross_entropy": Binding(keywords=_WEIGHTS),
    "linear_cross_entropy/chunked": Binding(keywords={**_WEIGHTS, "chunk_size": _CHUNKS}),
}
