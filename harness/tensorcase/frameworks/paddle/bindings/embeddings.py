"""How Paddle spells embeddings and one-hot vectors."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual

_ZEROS = Convention(
    True,
    "A look-up of padding_idx gives zeros, whatever that row of the table holds.",
    "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/nn/functional/embedding_en.html",
)

# `embedding/sparse` is left out: its gradient is a list of rows, and no tensor that can be read as the table's.
TABLE: Table = {
    **usual("embedding one_hot"),
    "embedding/adjusted": Binding(
        "own = table.clone(); F.embedding(i, own, padding_idx=padding_idx, max_norm=max_norm, norm_type=norm_type, "
        "scale_grad_by_freq=scale_grad_by_freq), own.detach()",
        conventions={"pads_with_zeros": _ZEROS},
    ),
}
