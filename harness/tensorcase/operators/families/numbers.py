"""Python numbers as the left operand and as parameters at a dtype's limits, and a dtype that is asked for."""

from typing import Annotated, Literal

import numpy as np

from tensorcase.model.dtypes import ALL
from tensorcase.operators.definition import Array, Family, one_of
from tensorcase.operators.families.lanes import Dims, Tensor, WithAxes, any_axes, axis_or_all, lanes_of, put_back
from tensorcase.operators.signature import mask, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

FILLED = "exact truncates non-finite"
ASKED = "as-asked casts reshapes"
REAL = [dtype for dtype in ALL if "complex" not in dtype]

Scalar = Annotated[Array, lambda: real(scalar=True)]
Bound = Annotated[float, lambda number: number(1)]
Number = Annotated[float, lambda number: number(2)]
# A few ones and twos, so that every dtype holds them, and their sums.
Whole = Annotated[Array, lambda m, n: tensor("np.floor(2 * U) + 1", min(m, 4), min(n, 4), repeats=True, grad=False)]
Dtype = Annotated[str, one_of("float64", "float32", "float16", "int64", "int32")]
FloatDtype = Annotated[str, one_of("float64", "float32", "float16")]
Axis = Annotated[int, lambda axis, x: axis(x.shape)]
AxisOrAll = Annotated[int | None, lambda pick, x: axis_or_all(pick, x.shape)]
Axes = Annotated[Dims, lambda pick, x: any_axes(pick, x.shape)]


@specify.syntax("elementwise full-range non-finite", name="rsub/operator", call="y - x")
def subtracted_from(x: Tensor, y: Scalar) -> Array:
    return y - x


@specify.syntax("elementwise full-range non-finite", name="div/reflected", call="y / x")
def divided_into(x: Tensor, y: Scalar) -> Array:
    return y / x


@specify.syntax("elementwise", name="floor_divide/reflected", call="y // x")
def floor_divided_into(x: Tensor, y: Scalar) -> Array:
    return y // x


@specify.syntax("elementwise", name="remainder/reflected", call="y % x")
def remainder_of(x: Tensor, y: Scalar) -> Array:
    return y % x


@specify.function("elementwise exact non-finite", name="clamp_{side}", each={"side": ("min", "max")})
@specify.function(f"elementwise {FILLED}", name="clamp/{side}", each={"side": ("min", "max")})
def clamp(x: WithAxes, bound: Bound, *, side: str = "min") -> Array:
    return np.maximum(x, bound) if side == "min" else np.minimum(x, bound)


@specify.functional(f"elementwise {FILLED}", name="hardtanh/bound")
def hardtanh(x: WithAxes, bound: Bound) -> Array:
    """The lower bound is -2, which is below every number that is drawn."""
    return np.clip(x, -2, bound)


@specify.function("elementwise full-range truncates", name="scale/factor")
def scale(x: WithAxes, factor: Number) -> Array:
    return x * factor


@specify.function("elementwise", name="add/factor")
def add(x: WithAxes, y: WithAxes, factor: Number) -> Array:
    return x + factor * y


@specify.function("elementwise compound truncates", name="addcmul/factor")
def addcmul(x: WithAxes, y: WithAxes, factor: Number) -> Array:
    """`y` is both operands of the product."""
    return x + factor * y * y


@specify.function(FILLED, name="full_like/value")
@specify.method(f"{FILLED} assigns", name="fill/value", call="fill_")
def fill(x: WithAxes, value: Number) -> Array:
    return np.full_like(x, value)


@specify.method(FILLED, name="masked_fill/value")
def masked_fill(x: WithAxes, m: Annotated[Array, lambda S1: mask(*S1, dtypes=["bool"])], value: Number) -> Array:
    return np.where(m, value, x)


@specify.functional(FILLED, name="pad/value")
def pad(x: Annotated[Array, lambda n: real(n)], value: Number) -> Array:
    """One element is added at each end."""
    return np.pad(x, 1, constant_values=value)


@specify.function(ASKED, name="{function}/dtype", each={"function": ("sum", "nansum", "prod")}, dtypes=REAL)
def reduction(x: Whole, dtype: Dtype, dim: Axes = None, keepdim: bool = False, *, function: str = "sum") -> Array:
    return getattr(np, function)(lanes_of(x, dim, keepdim), -1)


@specify.function(ASKED, name="{function}/dtype", each={"function": ("mean", "nanmean")}, dtypes=REAL)
def average(x: Whole, dtype: FloatDtype, dim: Axes = None, keepdim: bool = False, *, function: str = "mean") -> Array:
    return getattr(np, function)(lanes_of(x, dim, keepdim), -1)


@specify.function(ASKED, name="vector_norm/dtype", call="linalg.vector_norm", dtypes=REAL)
@specify.function(ASKED, name="norm/dtype", dtypes=REAL)
def norm(x: Whole, p: Annotated[float, one_of(2, 1, 3)], dtype: FloatDtype, dim: Axis, keepdim: bool = False) -> Array:
    return (lanes_of(x, dim, keepdim) ** p).sum(-1) ** (1 / p)


@specify.function(ASKED, name="{function}/dtype", each={"function": ("cumsum", "cumprod")}, dtypes=REAL)
def scan(x: Whole, dtype: Dtype, dim: AxisOrAll = None, *, function: str = "cumsum") -> Array:
    return put_back(getattr(np, function)(lanes_of(x, dim), -1), x, dim)


@specify.function(ASKED, name="logcumsumexp/dtype", dtypes=REAL)
def logcumsumexp(x: Whole, dtype: FloatDtype, dim: AxisOrAll = None) -> Array:
    return put_back(np.logaddexp.accumulate(lanes_of(x, dim), -1), x, dim)


@specify.functional(ASKED, name="softmax/dtype", dtypes=REAL)
def softmax(x: Whole, dim: Axis, dtype: FloatDtype) -> Array:
    return np.exp(x) / np.exp(x).sum(dim, keepdims=True)


@specify.functional(ASKED, name="log_softmax/dtype", dtypes=REAL)
def log_softmax(x: Whole, dim: Axis, dtype: FloatDtype) -> Array:
    return np.log(softmax(x, dim, dtype))


@specify.function(ASKED, name="ones_like/dtype", dtypes=REAL)
def ones_like(x: Whole, dtype: Dtype, memory_format: Literal["preserve", "contiguous"] = "preserve") -> Array:
    return np.ones_like(x)


# NumPy has no bfloat16, so the reference would be given other bytes.
@specify.method(
    "as-asked casts by-dtype views", name="view/dtype", dtypes=[dtype for dtype in ALL if dtype != "bfloat16"]
)
def view(
    x: Annotated[Array, lambda S1: real(*S1, grad=False)],
    dtype: Annotated[str, one_of("int32", "uint8", "int16", "int64")],
) -> Array:
    return np.ascontiguousarray(x).view(dtype)
