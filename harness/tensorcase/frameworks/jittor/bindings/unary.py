"""How Jittor spells the elementwise functions of one operand."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual

ANY_TIE = Convention(
    True,
    "It promises only the closest integer, so a tie may go either way.",
    "https://cg.cs.tsinghua.edu.cn/jittor/assets/docs/jittor.html",
)

TABLE: Table = {
    **usual("""
        abs floor ceil sqrt rsqrt exp expm1 log log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
        sigmoid erf erfinv deg2rad rad2deg isnan isinf isfinite isposinf isneginf logical_not bitwise_not
    """),
    "round": Binding(lacks="decimals", conventions={"any_tie": ANY_TIE}),
    "clamp": Binding(refuses={"low": [3]}),  # it rejects bounds that cross
    "neg": "jt.negative(x)",
    "sign": "nn.sign(x)",
    "square": "jt.sqr(x)",
    # These are subclasses of its Function.
    "lgamma": "jt.lgamma.apply(x)",
    "digamma": "jt.digamma.apply(x)",
}
