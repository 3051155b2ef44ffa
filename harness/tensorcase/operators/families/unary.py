"""Elementwise functions of one operand."""

from typing import Any

from tensorcase.model.dtypes import COMPLEX, FLOATS, INTEGERS
from tensorcase.operators.families.spelling import ALL_THREE, TWO, function
from tensorcase.operators.specification import Operator

REAL, POSITIVE, UNIT = "x=real(*S)", "x=positive(*S)", "x=unit(*S)"
WITHIN_ONE, ABOVE_ONE = "x=tensor('2 * U - 1', *S, repeats=True)", "x=tensor('4 * U + 1', *S, repeats=True)"


def unary(
    name: str, frameworks: str, numpy: str = "", arguments: str = REAL, traits: str = "", **more: Any
) -> Operator:
    reference = f"np.{numpy}(x)" if numpy.isidentifier() else numpy or None
    return function(f"{name}(x)", frameworks, arguments, f"elementwise {traits}", numpy=reference, **more)


OPERATORS = [
    unary("abs", ALL_THREE, "abs", traits="exact"),
    unary("neg", TWO, "negative", traits="exact", jittor="jt.negative(x)", forms={"operator": "-x"}),
    unary("sign", TWO, "sign", traits="exact", jittor="nn.sign(x)"),
    unary("sgn", TWO, "x / np.where(x == 0, 1, np.abs(x))"),
    unary("signbit", TWO, "signbit"),
    unary("floor", ALL_THREE, "floor", traits="exact"),
    unary("ceil", ALL_THREE, "ceil", traits="exact"),
    unary("round", ALL_THREE, "round"),
    unary("trunc", TWO, "trunc", traits="exact"),
    unary("frac", TWO, "x - np.trunc(x)"),
    unary("reciprocal", TWO, "1 / x", traits="full-range"),
    unary("square", TWO, "square", traits="full-range", jittor="jt.sqr(x)"),
    unary("sqrt", ALL_THREE, "sqrt", POSITIVE, "full-range"),
    unary("rsqrt", ALL_THREE, "1 / np.sqrt(x)", POSITIVE, "full-range"),
    unary("exp", ALL_THREE, "exp"),
    unary("exp2", "torch", "exp2"),
    unary("expm1", ALL_THREE, "expm1"),
    unary("log", ALL_THREE, "log", POSITIVE, "full-range"),
    unary("log2", ALL_THREE, "log2", POSITIVE, "full-range"),
    unary("log10", TWO, "log10", POSITIVE, "full-range"),
    unary("log1p", TWO, "log1p", POSITIVE, "full-range"),
    unary("sin", ALL_THREE, "sin"),
    unary("cos", ALL_THREE, "cos"),
    unary("tan", ALL_THREE, "tan"),
    unary("asin", ALL_THREE, "arcsin", WITHIN_ONE),
    unary("acos", ALL_THREE, "arccos", WITHIN_ONE),
    unary("atan", ALL_THREE, "arctan"),
    unary("sinh", ALL_THREE, "sinh"),
    unary("cosh", ALL_THREE, "cosh"),
    unary("tanh", ALL_THREE, "tanh"),
    unary("asinh", ALL_THREE, "arcsinh"),
    unary("acosh", ALL_THREE, "arccosh", ABOVE_ONE),
    unary("atanh", ALL_THREE, "arctanh", WITHIN_ONE),
    unary("sinc", TWO, "sinc"),
    unary("sigmoid", "torch jittor", "1 / (1 + np.exp(-x))", paddle="F.sigmoid(x)"),
    unary("logit", TWO, "np.log(x / (1 - x))", UNIT, dtypes=FLOATS),
    unary("erf", ALL_THREE),
    unary("erfc", "torch"),
    unary("erfinv", ALL_THREE, arguments=WITHIN_ONE),
    unary("lgamma", TWO, arguments=POSITIVE),
    unary("digamma", TWO, arguments=POSITIVE),
    unary("i0", TWO),
    *(unary(f"special.{name}", "torch", paddle=f"paddle.{name}(x)") for name in ("i0e", "i1", "i1e")),
    *(unary(f"special.{name}", "torch") for name in ("erfcx", "ndtr", "log_ndtr", "bessel_j0", "bessel_j1")),
    unary("special.entr", "torch", arguments=POSITIVE),
    unary("special.ndtri", "torch", arguments=UNIT),
    unary("deg2rad", ALL_THREE, "deg2rad"),
    unary("rad2deg", ALL_THREE, "rad2deg"),
    unary("angle", TWO, "angle"),
    unary("conj_physical", "torch", "conj", traits="exact", paddle="paddle.conj(x)", aka={"paddle": "conj"}),
    unary("real", TWO, "real", dtypes=COMPLEX),
    unary("imag", TWO, "imag", dtypes=COMPLEX),
    unary("isnan", ALL_THREE, "isnan", traits="exact"),
    unary("isinf", ALL_THREE, "isinf", traits="exact"),
    unary("isfinite", ALL_THREE, "isfinite", traits="exact"),
    unary("isposinf", TWO, "isposinf", traits="exact"),
    unary("isneginf", TWO, "isneginf", traits="exact"),
    unary("logical_not", ALL_THREE, "logical_not", traits="exact"),
    unary("bitwise_not", ALL_THREE, "invert", traits="exact by-dtype", dtypes=INTEGERS, forms={"operator": "~x"}),
    unary("frexp", TWO),
    function("nan_to_num(x, 1.0, 2.0, -2.0)", TWO, REAL, "elementwise exact"),
    function(
        "polygamma(order, x)",
        "torch",
        f"{POSITIVE}, order=pick(1, 2)",
        "elementwise",
        paddle="paddle.polygamma(x, order)",
    ),
    function("mvlgamma(x, 2)", "torch", ABOVE_ONE, "elementwise", paddle="paddle.multigammaln(x, 2)"),
    function(
        "scale(x, 2.0, bias, after)", "paddle", f"{REAL}, bias=pick(0.0, 1.0), after=pick(True, False)", "elementwise"
    ),
    function("stanh(x)", "paddle", REAL, "elementwise"),
    function(
        "clamp(x, low, high)",
        "torch jittor",
        f"{REAL}, low=pick(0, 0.5, None), high=pick(2, 2.5)",
        "elementwise exact",
        paddle="paddle.clip(x, low, high)",
        numpy="np.clip(x, low, high)",
        aka={"paddle": "clip"},
    ),
]
