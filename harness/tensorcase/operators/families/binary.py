"""Elementwise functions of several operands, which broadcast."""

from typing import Unpack

from tensorcase.model.dtypes import FLOATS, INTEGERS
from tensorcase.operators.families.shorthand import Details, function
from tensorcase.operators.specification import Specification

PAIR = "x=real(*broadcast(S)), y=real(*broadcast(S), scalar=True)"
POSITIVES = "x=positive(*broadcast(S)), y=positive(*broadcast(S), scalar=True)"
LOGARITHM = "x=real(*S), y=positive(*broadcast(S), scalar=True)"
POWER = "x=positive(*broadcast(S), scalar=True), y=real(*broadcast(S), scalar=True)"
SHIFT = "x=positive(*S), y=tensor('np.floor(4 * U)', *broadcast(S), scalar=True, repeats=True)"
TRIPLE = "x=real(*S), y=real(*broadcast(S)), z=real(*broadcast(S))"
WHOLE = INTEGERS[:-1]


def binary(
    callee: str,
    reference: str = "",
    traits: str = "",
    symbol: str = "",
    arguments: str = PAIR,
    **details: Unpack[Details],
) -> Specification:
    """Specify a function of `x` and `y`. `reference` is NumPy's name for it, or an expression."""
    if reference:
        details["numpy"] = f"np.{reference}(x, y)" if reference.isidentifier() else reference
    if symbol:
        details["forms"] = {"operator": f"x {symbol} y"}
    return function(f"{callee}(x, y)", arguments, f"elementwise {traits}", **details)


SPECIFICATIONS = [
    binary("add", "add", "full-range", "+"),
    binary("sub", "subtract", "full-range", "-"),
    binary("mul", "multiply", "full-range", "*"),
    binary("div", "true_divide", "full-range", "/"),
    binary("floor_divide", "floor_divide", "", "//"),
    binary("remainder", "remainder", "", "%"),
    binary("fmod", "fmod"),
    binary("pow", "power", "truncates", "**", POWER),
    binary("float_power", "power", "casts", arguments=POWER),
    binary("maximum", "maximum", "exact selects"),
    binary("minimum", "minimum", "exact selects"),
    binary("fmax", "fmax", "exact selects"),
    binary("fmin", "fmin", "exact selects"),
    binary("atan2", "arctan2"),
    binary("hypot", "hypot"),
    binary("copysign", "copysign", "exact"),
    binary("heaviside", "heaviside", "exact"),
    binary("nextafter", traits="by-dtype own-gradient"),
    binary("ldexp", "np.multiply(x, 2**y)", "casts", arguments=SHIFT),
    binary("logaddexp", "logaddexp"),
    binary("logaddexp2", "logaddexp2"),
    binary("xlogy", arguments=LOGARITHM),
    binary("special.xlog1py", arguments=LOGARITHM),
    binary("igamma", arguments=POSITIVES),
    binary("igammac", arguments=POSITIVES),
    binary("rsub", "np.subtract(y, x)", "full-range"),
    binary("complex", "np.add(x, 1j * y)", dtypes=FLOATS[:2]),
    binary("polar", "x * np.exp(1j * y)", arguments=POSITIVES, dtypes=FLOATS[:2]),
    binary("eq", "equal", "exact", "=="),
    binary("ne", "not_equal", "exact", "!="),
    binary("lt", "less", "exact", "<"),
    binary("le", "less_equal", "exact", "<="),
    binary("gt", "greater", "exact", ">"),
    binary("ge", "greater_equal", "exact", ">="),
    binary("isclose", "isclose"),
    *(binary(f"logical_{name}", f"logical_{name}", "exact") for name in ("and", "or", "xor")),
    *(
        binary(f"bitwise_{name}", f"bitwise_{name}", "exact by-dtype", symbol, dtypes=INTEGERS)
        for name, symbol in (("and", "&"), ("or", "|"), ("xor", "^"))
    ),
    *(
        binary(f"bitwise_{name}", reference, "", "", SHIFT, dtypes=WHOLE)
        for name, reference in (("left_shift", "np.multiply(x, 2**y)"), ("right_shift", "np.floor(x / 2**y)"))
    ),
    binary("gcd", "np.gcd(x.astype(int), y.astype(int))", dtypes=WHOLE),
    binary("lcm", "np.lcm(x.astype(int), y.astype(int))", dtypes=WHOLE),
    function("add(x, y, alpha=2)", PAIR, "elementwise", name="add/alpha", numpy="x + 2 * y"),
    function(
        "div(x, y, rounding_mode=mode)",
        f"{PAIR}, mode=pick('floor', 'trunc')",
        "elementwise",
        name="div/rounding",
        numpy="getattr(np, mode)(x / y)",
    ),
    function(
        "lerp(x, y, weight)",
        "x=real(*S), y=real(*broadcast(S)), weight=unit(*broadcast(S), scalar=True)",
        "elementwise compound",
        numpy="x + weight * (y - x)",
    ),
    function("addcmul(x, y, z, value=2)", TRIPLE, "elementwise", numpy="x + 2 * y * z"),
    function("addcdiv(x, y, z, value=2)", TRIPLE, "elementwise compound", numpy="x + 2 * y / z"),
    function(
        "clamp(x, y, z)",
        TRIPLE,
        "elementwise exact selects",
        name="clamp/tensors",
        numpy="np.minimum(np.maximum(x, y), z)",
    ),
    function("add_n([x, y, z])", "x=real(*S), y=real(*S), z=real(*S)", "elementwise", numpy="x + y + z"),
    function(
        "where(condition, x, y)",
        "condition=mask(*broadcast(S)), x=real(*broadcast(S), scalar=True), y=real(*broadcast(S), scalar=True)",
        "elementwise exact reshapes",
        numpy="np.where(condition, x, y)",
    ),
]
