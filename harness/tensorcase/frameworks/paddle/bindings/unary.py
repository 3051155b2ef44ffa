"""How Paddle spells the elementwise functions of one operand."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual

TABLE: Table = {
    **usual("""
        abs neg sign sgn signbit floor ceil round trunc frac reciprocal square sqrt rsqrt exp expm1 log log2 log10
        log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinc erf erfinv lgamma digamma i0
        deg2rad rad2deg angle real imag isnan isinf isfinite isposinf isneginf logical_not bitwise_not frexp
        nan_to_num scale stanh polygamma
    """),
    **renamed(conj_physical="conj"),
    "clamp": Binding(aka="clip", refuses={"low": [3]}),  # it rejects bounds that cross
    "logit": Binding(keywords={"eps": "eps"}),  # elsewhere its word is `epsilon`
    "sigmoid": "F.sigmoid(x)",
    **{name: f"paddle.{name}(x)" for name in ("i0e", "i1", "i1e")},
    "mvlgamma": "paddle.multigammaln(x, p)",
}
