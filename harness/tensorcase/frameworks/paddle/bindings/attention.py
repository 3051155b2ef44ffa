"""How Paddle spells attention and recurrent cells."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table

DOCS = "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/nn/functional"
LINK = f"{DOCS}/scaled_dot_product_attention_en.html"

# `enable_gqa` is on by default, which changes nothing where the numbers of heads are equal. Old releases lack it.
ATTENTION = Binding(
    conventions={
        "heads_last": Convention(True, "The heads' axis follows the sequence's.", LINK),
        "same_sizes": Convention(True, "The queries, keys and values have the same dimensions.", LINK),
    }
)

TABLE: Table = dict.fromkeys(("scaled_dot_product_attention", "scaled_dot_product_attention/bias"), ATTENTION)
