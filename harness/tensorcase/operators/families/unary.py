"""Elementwise functions of one operand."""

from typing import Unpack

from tensorcase.model.dtypes import COMPLEX, FLOATS, INTEGERS
from tensorcase.operators.families.shorthand import Details, function
from tensorcase.operators.specification import Specification

REAL, POSITIVE, UNIT = "x=real(*S)", "x=positive(*S)", "x=unit(*S)"
WITHIN_ONE, ABOVE_ONE = "x=tensor('2 * U - 1', *S, repeats=True)", "x=tensor('4 * U + 1', *S, repeats=True)"


def unary(
    callee: str, reference: str = "", arguments: str = REAL, traits: str = "", **details: Unpack[Details]
) -> Specification:
    """Specify a function of `x`. `reference` is NumPy's name for it, or an expression."""
    details["numpy"] = f"np.{reference}(x)" if reference.isidentifier() else reference or None
    return function(f"{callee}(x)", arguments, f"elementwise {traits}", **details)


SPECIFICATIONS = [
    unary("abs", "abs", traits="exact"),
    unary("neg", "negative", traits="exact", forms={"operator": "-x"}),
    unary("sign", "sign", traits="exact"),
    unary("sgn", "x / np.where(x == 0, 1, np.abs(x))"),
    unary("signbit", "signbit"),
    unary("floor", "floor", traits="exact"),
    unary("ceil", "ceil", traits="exact"),
    unary("round", "round"),
    unary("trunc", "trunc", traits="exact"),
    unary("frac", "x - np.trunc(x)"),
    unary("reciprocal", "1 / x", traits="full-range"),
    unary("square", "square", traits="full-range"),
    unary("sqrt", "sqrt", POSITIVE, "full-range"),
    unary("rsqrt", "1 / np.sqrt(x)", POSITIVE, "full-range"),
    unary("exp", "exp"),
    unary("exp2", "exp2"),
    unary("expm1", "expm1"),
    unary("log", "log", POSITIVE, "full-range"),
    unary("log2", "log2", POSITIVE, "full-range"),
    unary("log10", "log10", POSITIVE, "full-range"),
    unary("log1p", "log1p", POSITIVE, "full-range"),
    unary("sin", "sin"),
    unary("cos", "cos"),
    unary("tan", "tan"),
    unary("asin", "arcsin", WITHIN_ONE),
    unary("acos", "arccos", WITHIN_ONE),
    unary("atan", "arctan"),
    unary("sinh", "sinh"),
    unary("cosh", "cosh"),
    unary("tanh", "tanh"),
    unary("asinh", "arcsinh"),
    unary("acosh", "arccosh", ABOVE_ONE),
    unary("atanh", "arctanh", WITHIN_ONE),
    unary("sinc", "sinc"),
    unary("sigmoid", "1 / (1 + np.exp(-x))"),
    unary("logit", "np.log(x / (1 - x))", UNIT, dtypes=FLOATS),
    unary("erf"),
    unary("erfc"),
    unary("erfinv", arguments=WITHIN_ONE),
    unary("lgamma", arguments=POSITIVE),
    unary("digamma", arguments=POSITIVE),
    unary("i0"),
    *(unary(f"special.{name}") for name in ("i0e", "i1", "i1e", "erfcx", "ndtr", "log_ndtr", "bessel_j0", "bessel_j1")),
    unary("special.entr", arguments=POSITIVE),
    unary("special.ndtri", arguments=UNIT),
    unary("deg2rad", "deg2rad"),
    unary("rad2deg", "rad2deg"),
    unary("angle", "angle"),
    unary("conj_physical", "conj", traits="exact"),
    unary("real", "real", dtypes=COMPLEX),
    unary("imag", "imag", dtypes=COMPLEX),
    unary("isnan", "isnan", traits="exact"),
    unary("isinf", "isinf", traits="exact"),
    unary("isfinite", "isfinite", traits="exact"),
    unary("isposinf", "isposinf", traits="exact"),
    unary("isneginf", "isneginf", traits="exact"),
    unary("logical_not", "logical_not", traits="exact"),
    unary("bitwise_not", "invert", traits="exact by-dtype", dtypes=INTEGERS, forms={"operator": "~x"}),
    unary("frexp"),
    function("nan_to_num(x, 1.0, 2.0, -2.0)", REAL, "elementwise exact"),
    function("polygamma(order, x)", f"{POSITIVE}, order=pick(1, 2)", "elementwise"),
    function("mvlgamma(x, 2)", ABOVE_ONE, "elementwise"),
    function("scale(x, 2.0, bias, after)", f"{REAL}, bias=pick(0.0, 1.0), after=pick(True, False)", "elementwise"),
    function("stanh(x)", REAL, "elementwise"),
    function(
        "clamp(x, low, high)",
        f"{REAL}, low=pick(0, 0.5, None), high=pick(2, 2.5)",
        "elementwise exact",
        numpy="np.clip(x, low, high)",
    ),
]
