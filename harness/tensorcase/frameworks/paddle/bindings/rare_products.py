"""How Paddle spells the rarer products and the general norm."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table

_FLATTENS = Convention(
    True,
    "Without an axis, the operand is flattened and its vector norm is taken.",
    "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/linalg/norm_en.html",
)

TABLE: Table = {
    "ormqr": "paddle.linalg.ormqr(x, tau, y, left=left, transpose=transpose)",
    "cross/linalg": Binding(defaults={"dim": 9}),  # which stands for the first axis of size 3
    "norm/linalg": Binding(keywords={"ord": "p"}, conventions={"flattens": _FLATTENS}),
}
