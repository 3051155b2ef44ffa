"""How Paddle spells the elementwise functions of one operand."""

from __future__ import annotations

from ...bindings import Table, renamed, usual

TABLE: Table = {
    **usual("""
        abs neg sign sgn signbit floor ceil round trunc frac reciprocal square sqrt rsqrt exp expm1 log log2 log10
        log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinc logit erf erfinv lgamma digamma i0
        deg2rad rad2deg angle real imag isnan isinf isfinite isposinf isneginf logical_not bitwise_not frexp
        nan_to_num scale stanh
    """),
    **renamed(conj_physical="conj", clamp="clip"),
    "sigmoid": "F.sigmoid(x)",
    **{name: f"paddle.{name}(x)" for name in ("i0e", "i1", "i1e")},
    "polygamma": "paddle.polygamma(x, order)",
    "mvlgamma": "paddle.multigammaln(x, 2)",
}
