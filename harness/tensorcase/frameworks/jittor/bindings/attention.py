"""How Jittor spells attention and recurrent cells."""

from __future__ import annotations

from ...bindings import Binding, Table

CALL = "jt.attention.scaled_dot_product_attention"

TABLE: Table = {
    "scaled_dot_product_attention": Binding(
        f"{CALL}(q, k, v, attn_mask=attn_mask, dropout_p=dropout_p, is_causal=is_causal, scale=scale)",
        lacks="enable_gqa training",
    ),
    "scaled_dot_product_attention/bias": Binding(
        f"{CALL}(q, k, v, bias, dropout_p=dropout_p, scale=scale)", lacks="enable_gqa training"
    ),
}
