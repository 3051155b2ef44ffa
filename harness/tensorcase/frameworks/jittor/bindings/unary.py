"""How Jittor spells the elementwise functions of one operand."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("""
        abs floor ceil round sqrt rsqrt exp expm1 log log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh
        atanh sigmoid erf erfinv deg2rad rad2deg isnan isinf isfinite logical_not bitwise_not clamp
    """),
    "neg": "jt.negative(x)",
    "sign": "nn.sign(x)",
    "square": "jt.sqr(x)",
}
