"""Elementwise functions of several operands, which broadcast."""

from typing import Any

from tensorcase.model.dtypes import FLOATS, INTEGERS
from tensorcase.operators.families.spelling import ALL_THREE, TWO, function
from tensorcase.operators.specification import Operator

PAIR = "x=real(*broadcast(S)), y=real(*broadcast(S), scalar=True)"
POSITIVES = "x=positive(*broadcast(S)), y=positive(*broadcast(S), scalar=True)"
LOGARITHM = "x=real(*S), y=positive(*broadcast(S), scalar=True)"
POWER = "x=positive(*broadcast(S), scalar=True), y=real(*broadcast(S), scalar=True)"
SHIFT = "x=positive(*S), y=tensor('np.floor(4 * U)', *broadcast(S), scalar=True, repeats=True)"
TRIPLE = "x=real(*S), y=real(*broadcast(S)), z=real(*broadcast(S))"
WHOLE = INTEGERS[:-1]


def binary(
    name: str, frameworks: str, numpy: str = "", traits: str = "", symbol: str = "", arguments: str = PAIR, **more: Any
) -> Operator:
    """`alias` is Paddle's and Jittor's longer name for it."""
    if alias := more.pop("alias", None):
        others = {"paddle": f"paddle.{alias}(x, y)", "jittor": f"jt.{alias}(x, y)"}
        more = {**others, "aka": dict.fromkeys(others, alias), **more}
    reference = numpy if "(" in numpy else f"np.{numpy}(x, y)" if numpy else None
    forms = {"operator": f"x {symbol} y"} if symbol else {}
    return function(
        f"{name}(x, y)", frameworks, arguments, f"elementwise {traits}", numpy=reference, forms=forms, **more
    )


def comparison(name: str, symbol: str, paddle: str, jittor: str) -> Operator:
    spellings: dict[str, Any] = {"paddle": f"paddle.{paddle}(x, y)", "jittor": f"jt.{jittor}(x, y)"}
    return binary(name, "torch", jittor, "exact", symbol, aka={"paddle": paddle, "jittor": jittor}, **spellings)


OPERATORS = [
    binary("add", ALL_THREE, "add", "full-range", "+"),
    binary("sub", "torch", "subtract", "full-range", "-", alias="subtract"),
    binary("mul", "torch", "multiply", "full-range", "*", alias="multiply"),
    binary("div", "torch", "true_divide", "full-range", "/", alias="divide"),
    binary("floor_divide", ALL_THREE, "floor_divide", "", "//"),
    binary("remainder", TWO, "remainder", "", "%", jittor="jt.mod(x, y)", aka={"jittor": "mod"}),
    binary("fmod", "torch", "fmod"),
    binary("pow", ALL_THREE, "power", "truncates", "**", POWER),
    binary("float_power", "torch", "power", "casts", arguments=POWER),
    binary("maximum", ALL_THREE, "maximum", "exact selects"),
    binary("minimum", ALL_THREE, "minimum", "exact selects"),
    binary("fmax", TWO, "fmax", "exact selects"),
    binary("fmin", TWO, "fmin", "exact selects"),
    binary("atan2", TWO, "arctan2", jittor="jt.arctan2(x, y)"),
    binary("hypot", TWO, "hypot"),
    binary("copysign", TWO, "copysign", "exact"),
    binary("heaviside", TWO, "heaviside", "exact"),
    binary("nextafter", TWO, traits="by-dtype own-gradient"),
    binary("ldexp", TWO, "np.multiply(x, 2**y)", "casts", arguments=SHIFT),
    binary("logaddexp", TWO, "logaddexp"),
    binary("logaddexp2", "torch", "logaddexp2"),
    binary("xlogy", "torch", arguments=LOGARITHM),
    binary("special.xlog1py", "torch", arguments=LOGARITHM),
    binary("igamma", "torch", arguments=POSITIVES, paddle="paddle.gammainc(x, y)"),
    binary("igammac", "torch", arguments=POSITIVES, paddle="paddle.gammaincc(x, y)"),
    binary("rsub", "torch", "np.subtract(y, x)", "full-range"),
    binary("complex", TWO, "np.add(x, 1j * y)", dtypes=FLOATS[:2]),
    binary("polar", TWO, "x * np.exp(1j * y)", arguments=POSITIVES, dtypes=FLOATS[:2]),
    comparison("eq", "==", "equal", "equal"),
    comparison("ne", "!=", "not_equal", "not_equal"),
    comparison("lt", "<", "less_than", "less"),
    comparison("le", "<=", "less_equal", "less_equal"),
    comparison("gt", ">", "greater_than", "greater"),
    comparison("ge", ">=", "greater_equal", "greater_equal"),
    binary("isclose", TWO, "isclose"),
    *(binary(f"logical_{name}", ALL_THREE, f"logical_{name}", "exact") for name in ("and", "or", "xor")),
    *(
        binary(f"bitwise_{name}", ALL_THREE, f"bitwise_{name}", "exact by-dtype", symbol, dtypes=INTEGERS)
        for name, symbol in (("and", "&"), ("or", "|"), ("xor", "^"))
    ),
    *(
        binary(f"bitwise_{name}", TWO, reference, "", "", SHIFT, jittor=f"jt.{name}(x, y)", dtypes=WHOLE)
        for name, reference in (("left_shift", "np.multiply(x, 2**y)"), ("right_shift", "np.floor(x / 2**y)"))
    ),
    binary("gcd", TWO, "np.gcd(x.astype(int), y.astype(int))", dtypes=WHOLE),
    binary("lcm", TWO, "np.lcm(x.astype(int), y.astype(int))", dtypes=WHOLE),
    function("add(x, y, alpha=2)", "torch", PAIR, "elementwise", name="add/alpha", numpy="x + 2 * y"),
    function(
        "div(x, y, rounding_mode=mode)",
        "torch",
        f"{PAIR}, mode=pick('floor', 'trunc')",
        "elementwise",
        name="div/rounding",
        numpy="getattr(np, mode)(x / y)",
    ),
    function(
        "lerp(x, y, weight)",
        TWO,
        "x=real(*S), y=real(*broadcast(S)), weight=unit(*broadcast(S), scalar=True)",
        "elementwise compound",
        numpy="x + weight * (y - x)",
    ),
    function("addcmul(x, y, z, value=2)", "torch", TRIPLE, "elementwise", numpy="x + 2 * y * z"),
    function("addcdiv(x, y, z, value=2)", "torch", TRIPLE, "elementwise compound", numpy="x + 2 * y / z"),
    function(
        "clamp(x, y, z)",
        "torch",
        TRIPLE,
        "elementwise exact selects",
        name="clamp/tensors",
        numpy="np.minimum(np.maximum(x, y), z)",
    ),
    function("add_n([x, y, z])", "paddle", "x=real(*S), y=real(*S), z=real(*S)", "elementwise", numpy="x + y + z"),
    function(
        "where(condition, x, y)",
        TWO,
        "condition=mask(*broadcast(S)), x=real(*broadcast(S), scalar=True), y=real(*broadcast(S), scalar=True)",
        "elementwise exact reshapes",
        jittor="jt.ternary(condition, x, y)",
        numpy="np.where(condition, x, y)",
    ),
]
