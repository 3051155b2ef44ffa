"""Python numbers as the left operand and as parameters at a dtype's limits, and a dtype that is asked for."""

from tensorcase.model.dtypes import ALL
from tensorcase.operators.families.shorthand import function, functional, method, syntax
from tensorcase.operators.specification import Specification, callee_name

X, PAIR = "x=real(*S1)", "x=real(*S1), y=real(*S1)"
FILLED = "exact truncates"
WHOLE = "x=tensor('np.floor(2 * U) + 1', min(m, 4), min(n, 4), repeats=True, grad=False)"
ASKED = f"{WHOLE}, dtype=pick('float64', 'float32', 'float16', 'int64', 'int32')"
REAL = [dtype for dtype in ALL if "complex" not in dtype]


def reflected(name: str, symbol: str, traits: str) -> Specification:
    """Specify an arithmetic operator whose left operand may be a Python number."""
    source = f"y {symbol} x"
    return syntax(source, "x=real(*S), y=real(scalar=True)", f"elementwise {traits}", name=name, numpy=source)


def asked(call: str, numpy: str | None) -> Specification:
    """Specify a function that also takes the keyword `dtype`, which usually takes the dtype's name."""
    name = f"{callee_name(call)}/dtype"
    return function(f"{call[:-1]}, dtype=dtype)", ASKED, "as-asked casts reshapes", name=name, numpy=numpy, dtypes=REAL)


SPECIFICATIONS = [
    reflected("rsub/operator", "-", "full-range"),
    reflected("div/reflected", "/", "full-range"),
    reflected("floor_divide/reflected", "//", ""),
    reflected("remainder/reflected", "%", ""),
    *(
        function(
            f"clamp(x, {side}=bound)",
            f"{X}, bound=number(1)",
            f"elementwise {FILLED}",
            name=f"clamp/{side}",
            numpy=f"np.{numpy}(x, bound)",
        )
        for side, numpy in (("min", "maximum"), ("max", "minimum"))
    ),
    *(
        function(f"clamp_{side}(x, bound)", f"{X}, bound=number(1)", "elementwise exact", numpy=numpy)
        for side, numpy in (("min", "np.maximum(x, bound)"), ("max", "np.minimum(x, bound)"))
    ),
    functional(
        "hardtanh(x, -2, bound)",
        f"{X}, bound=number(1)",
        f"elementwise {FILLED}",
        name="hardtanh/bound",
        numpy="np.clip(x, -2, bound)",
    ),
    function(
        "scale(x, factor)",
        f"{X}, factor=number(2)",
        "elementwise full-range truncates",
        name="scale/factor",
        numpy="x * factor",
    ),
    function(
        "add(x, y, alpha=factor)", f"{PAIR}, factor=number(2)", "elementwise", name="add/factor", numpy="x + factor * y"
    ),
    function(
        "addcmul(x, y, y, value=factor)",
        f"{PAIR}, factor=number(2)",
        "elementwise compound truncates",
        name="addcmul/factor",
        numpy="x + factor * y * y",
    ),
    method("fill_(value)", f"{X}, value=number(2)", f"{FILLED} assigns", name="fill/value", numpy="0 * x + value"),
    function("full_like(x, value)", f"{X}, value=number(2)", FILLED, name="full_like/value", numpy="0 * x + value"),
    method(
        "masked_fill(m, value)",
        f"{X}, m=mask(*S1, dtypes=['bool']), value=number(2)",
        FILLED,
        name="masked_fill/value",
        numpy="np.where(m, value, x)",
    ),
    functional(
        "pad(x, [1, 1], value=value)",
        "x=real(n), value=number(2)",
        FILLED,
        name="pad/value",
        numpy="np.pad(x, 1, constant_values=value)",
    ),
    asked("sum(x, -1)", "x.sum(-1)"),
    asked("nansum(x, -1)", "x.sum(-1)"),
    asked("mean(x, -1)", "x.mean(-1)"),
    asked("prod(x, -1)", "x.prod(-1)"),
    asked("cumsum(x, -1)", "x.cumsum(-1)"),
    asked("cumprod(x, -1)", "x.cumprod(-1)"),
    asked("softmax(x, -1)", None),
    asked("log_softmax(x, -1)", None),
    asked("ones_like(x)", "np.ones_like(x)"),
    method(
        "view(dtype)",
        "x=real(*S1, grad=False), dtype=pick('int32', 'uint8', 'int16', 'int64')",
        "as-asked casts by-dtype views",
        name="view/dtype",
    ),
]
