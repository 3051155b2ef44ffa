"""Python numbers as the left operand and as parameters at a dtype's limits, and a dtype that is asked for."""

from tensorcase.model.dtypes import ALL
from tensorcase.operators.families.spelling import TWO, function, functional, method
from tensorcase.operators.specification import Operator, operator

X, PAIR = "x=real(*S1)", "x=real(*S1), y=real(*S1)"
FILLED = "exact truncates"
WHOLE = "x=tensor('np.floor(2 * U) + 1', min(m, 4), min(n, 4), repeats=True, grad=False)"
ASKED = f"{WHOLE}, dtype=pick('float64', 'float32', 'float16', 'int64', 'int32')"
REAL = [dtype for dtype in ALL if "complex" not in dtype]


def reflected(name: str, symbol: str, traits: str, aka: str = "") -> Operator:
    text, names = f"y {symbol} x", dict.fromkeys(["paddle"] if aka else [], aka)
    arguments = "x=real(*S), y=real(scalar=True)"
    return operator(name, arguments, f"elementwise {traits}", torch=text, paddle=text, numpy=text, aka=names)


def asked(call: str, numpy: str | None, frameworks: str = TWO) -> Operator:
    name, _, rest = call.partition("(")
    spellings = {
        "torch": f"torch.{name}({rest[:-1]}, dtype=getattr(torch, dtype))",
        "paddle": f"{'F' if 'softmax' in name else 'paddle'}.{name}({rest[:-1]}, dtype=dtype)",
    }
    chosen = {each: spellings[each] for each in frameworks.split()}
    return operator(f"{name}/dtype", ASKED, "as-asked casts reshapes", numpy=numpy, dtypes=REAL, **chosen)


OPERATORS = [
    reflected("rsub/operator", "-", "full-range"),
    reflected("div/reflected", "/", "full-range", "divide"),
    reflected("floor_divide/reflected", "//", ""),
    reflected("remainder/reflected", "%", ""),
    *(
        function(
            f"clamp(x, {side}=bound)",
            "torch",
            f"{X}, bound=number(1)",
            f"elementwise {FILLED}",
            name=f"clamp/{side}",
            paddle=f"paddle.clip(x, {side}=bound)",
            numpy=f"np.{numpy}(x, bound)",
            aka={"paddle": "clip"},
        )
        for side, numpy in (("min", "maximum"), ("max", "minimum"))
    ),
    *(
        function(f"clamp_{side}(x, bound)", "torch", f"{X}, bound=number(1)", "elementwise exact", numpy=numpy)
        for side, numpy in (("min", "np.maximum(x, bound)"), ("max", "np.minimum(x, bound)"))
    ),
    functional(
        "hardtanh(x, -2, bound)",
        TWO,
        f"{X}, bound=number(1)",
        f"elementwise {FILLED}",
        name="hardtanh/bound",
        numpy="np.clip(x, -2, bound)",
    ),
    function(
        "scale(x, factor)",
        "paddle",
        f"{X}, factor=number(2)",
        "elementwise full-range truncates",
        name="scale/factor",
        numpy="x * factor",
    ),
    function(
        "add(x, y, alpha=factor)",
        TWO,
        f"{PAIR}, factor=number(2)",
        "elementwise",
        name="add/factor",
        numpy="x + factor * y",
    ),
    function(
        "addcmul(x, y, y, value=factor)",
        "torch",
        f"{PAIR}, factor=number(2)",
        "elementwise compound truncates",
        name="addcmul/factor",
        numpy="x + factor * y * y",
    ),
    method("fill_(value)", TWO, f"{X}, value=number(2)", f"{FILLED} assigns", name="fill/value", numpy="0 * x + value"),
    function(
        "full_like(x, value)", TWO, f"{X}, value=number(2)", FILLED, name="full_like/value", numpy="0 * x + value"
    ),
    method(
        "masked_fill(m, value)",
        TWO,
        f"{X}, m=mask(*S1, dtypes=['bool']), value=number(2)",
        FILLED,
        name="masked_fill/value",
        numpy="np.where(m, value, x)",
    ),
    functional(
        "pad(x, [1, 1], value=value)",
        TWO,
        "x=real(n), value=number(2)",
        FILLED,
        name="pad/value",
        numpy="np.pad(x, 1, constant_values=value)",
    ),
    asked("sum(x, -1)", "x.sum(-1)"),
    asked("nansum(x, -1)", "x.sum(-1)"),
    asked("mean(x, -1)", "x.mean(-1)", "torch"),
    asked("prod(x, -1)", "x.prod(-1)"),
    asked("cumsum(x, -1)", "x.cumsum(-1)"),
    asked("cumprod(x, -1)", "x.cumprod(-1)"),
    asked("softmax(x, -1)", None),
    asked("log_softmax(x, -1)", None),
    asked("ones_like(x)", "np.ones_like(x)"),
    operator(
        "view/dtype",
        "x=real(*S1, grad=False), dtype=pick('int32', 'uint8', 'int16', 'int64')",
        "as-asked casts by-dtype views",
        torch="x.view(getattr(torch, dtype))",
        paddle="x.view(dtype)",
    ),
]
