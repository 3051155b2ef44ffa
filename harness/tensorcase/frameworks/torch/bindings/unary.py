"""How torch spells the elementwise functions of one operand."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("""
        abs neg sign sgn signbit floor ceil round trunc frac reciprocal square sqrt rsqrt exp exp2 expm1 log log2
        log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinc sigmoid logit erf erfc erfinv
        lgamma digamma i0 i0e i1 i1e erfcx ndtr log_ndtr bessel_j0 bessel_j1 entr ndtri deg2rad rad2deg angle
        conj_physical real imag isnan isinf isfinite isposinf isneginf logical_not bitwise_not frexp nan_to_num
        mvlgamma clamp
    """),
    # The function takes the order first.
    "polygamma": Binding("torch.polygamma(order, x)", forms={"in-place": "x.polygamma_(order)"}),
}
