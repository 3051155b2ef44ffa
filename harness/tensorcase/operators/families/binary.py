"""Elementwise functions of several operands, which broadcast."""

from collections.abc import Callable, Sequence
from typing import Annotated, Unpack

import numpy as np
import scipy

from tensorcase.model.dtypes import FLOATS, INTEGERS
from tensorcase.operators.definition import Array, Details, Family, Reference, one_of
from tensorcase.operators.families.unary import as_integers
from tensorcase.operators.signature import Declared, mask, positive, real, tensor, unit

specify = Family()
SPECIFICATIONS = specify.specifications

Full = Annotated[Array, lambda S: real(*S)]  # it has the result's shape
Tensor = Annotated[Array, lambda broadcast, S: real(*broadcast(S))]
TensorOrNumber = Annotated[Array, lambda broadcast, S: real(*broadcast(S), scalar=True)]
Positive = Annotated[Array, lambda broadcast, S: positive(*broadcast(S))]
PositiveOrNumber = Annotated[Array, lambda broadcast, S: positive(*broadcast(S), scalar=True)]
Places = Annotated[Array, lambda broadcast, S: tensor("np.floor(4 * U)", *broadcast(S), scalar=True, repeats=True)]
Alpha = Annotated[float, one_of(2, -0.5, 0)]

WHOLE = INTEGERS[:-1]
NUMPY_NAMES = {
    "mul": "multiply",
    "atan2": "arctan2",
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}


def table(names: str, traits: str = "", **details: Unpack[Details]) -> Callable[[Reference], Reference]:
    """Return a decorator that makes an elementwise operator of each name, which its reference gets as `function`."""
    return specify.function(f"elementwise {traits}", name="{function}", each={"function": names.split()}, **details)


def infix(symbol: str) -> dict[str, str]:
    """Return the form of a function that Python has a symbol for."""
    return {"operator": f"x {symbol} y"}


def scaled_term(shape: Sequence[int], alpha: float, scalar: bool) -> Declared:
    """Return the operand that `alpha` multiplies. It is small if that product could overflow where the sum fits."""
    if abs(alpha) > 1:
        return tensor("4 * U", *shape, scalar=scalar, repeats=True)
    return real(*shape, scalar=scalar)


Scaled = Annotated[Array, lambda broadcast, S, alpha: scaled_term(broadcast(S), alpha, scalar=False)]
ScaledOrNumber = Annotated[Array, lambda broadcast, S, alpha: scaled_term(broadcast(S), alpha, scalar=True)]


@specify.function("elementwise full-range non-finite", forms=infix("+"))
def add(x: Tensor, y: ScaledOrNumber, alpha: Alpha = 1) -> Array:
    return x + alpha * y


@specify.function("elementwise full-range non-finite", forms=infix("-"))
def sub(x: Tensor, y: ScaledOrNumber, alpha: Alpha = 1) -> Array:
    return x - alpha * y


@specify.function("elementwise full-range non-finite")
def rsub(x: Scaled, y: TensorOrNumber, alpha: Alpha = 1) -> Array:
    return y - alpha * x


@specify.function("elementwise non-finite", forms=infix("//"))
def floor_divide(x: Tensor, y: TensorOrNumber) -> Array:
    if np.isinf(y).any():
        raise ValueError("the array API standard lets -1 // inf be either 0 or -1")
    return np.floor_divide(x, y)


@specify.function("elementwise full-range non-finite", forms=infix("/"))
def div(x: Tensor, y: TensorOrNumber, rounding_mode: Annotated[str | None, one_of("floor", "trunc")] = None) -> Array:
    if rounding_mode == "floor":
        return floor_divide(x, y)
    return np.trunc(x / y) if rounding_mode == "trunc" else x / y


@table("logical_and logical_or logical_xor", "exact non-finite")
@table("ge", "exact non-finite", forms=infix(">="))
@table("gt", "exact non-finite", forms=infix(">"))
@table("le", "exact non-finite", forms=infix("<="))
@table("lt", "exact non-finite", forms=infix("<"))
@table("ne", "exact non-finite", forms=infix("!="))
@table("eq", "exact non-finite", forms=infix("=="))
@table("nextafter", "by-dtype own-gradient")
@table("copysign heaviside", "exact")
@table("maximum minimum fmax fmin", "exact selects non-finite")
@table("fmod atan2 hypot logaddexp logaddexp2", "float-range non-finite")
@table("remainder", "float-range non-finite", forms=infix("%"))
@table("mul", "full-range non-finite", forms=infix("*"))
def of_any_numbers(x: Tensor, y: TensorOrNumber, *, function: str) -> Array:
    return getattr(np, NUMPY_NAMES.get(function, function))(x, y)


@specify.function("elementwise casts non-finite", name="float_power")
@specify.function("elementwise truncates non-finite", name="pow", forms=infix("**"))
def power(x: PositiveOrNumber, y: TensorOrNumber) -> Array:
    return np.power(x, y)


@specify.function("elementwise casts non-finite")
def ldexp(x: Full, y: Places) -> Array:
    return x * 2**y


@specify.function("elementwise non-finite")
def xlogy(x: Full, y: PositiveOrNumber) -> Array:
    return scipy.special.xlogy(x, y)


@specify.function("elementwise non-finite", call="special.xlog1py")
def xlog1py(x: Full, y: PositiveOrNumber) -> Array:
    return scipy.special.xlog1py(x, y)


@specify.function("elementwise")
def igamma(x: Positive, y: PositiveOrNumber) -> Array:
    return np.where(x > 0, scipy.special.gammainc(x, y), np.nan)


@specify.function("elementwise")
def igammac(x: Positive, y: PositiveOrNumber) -> Array:
    return np.where(x > 0, scipy.special.gammaincc(x, y), np.nan)


@specify.function("elementwise", name="complex", dtypes=FLOATS[:2])
def cartesian(x: Tensor, y: TensorOrNumber) -> Array:
    return x + 1j * y


@specify.function("elementwise", dtypes=FLOATS[:2])
def polar(x: Positive, y: PositiveOrNumber) -> Array:
    return x * np.exp(1j * y)


@specify.function("elementwise non-finite")
def isclose(
    x: Tensor,
    y: TensorOrNumber,
    rtol: Annotated[float, one_of(0.5, 0.0, 2.0)] = 1e-5,
    atol: Annotated[float, one_of(1.5, 0.0)] = 1e-8,
    equal_nan: bool = False,
) -> Array:
    return np.isclose(x, y, rtol, atol, equal_nan)


@table("bitwise_xor", "exact by-dtype", dtypes=INTEGERS, forms=infix("^"))
@table("bitwise_or", "exact by-dtype", dtypes=INTEGERS, forms=infix("|"))
@table("bitwise_and", "exact by-dtype", dtypes=INTEGERS, forms=infix("&"))
@table("gcd lcm", dtypes=WHOLE)
def of_integers(x: Tensor, y: TensorOrNumber, *, function: str) -> Array:
    return getattr(np, function)(as_integers(x), as_integers(y))


@specify.function("elementwise", dtypes=WHOLE, forms=infix("<<"))
def bitwise_left_shift(x: Full, y: Places, is_arithmetic: bool = True) -> Array:
    """To the left, a logical shift is the same as an arithmetic one."""
    return x * 2**y


@specify.function("elementwise by-dtype", dtypes=WHOLE, forms=infix(">>"))
def bitwise_right_shift(x: Full, y: Places, is_arithmetic: bool = True) -> Array:
    """A logical shift brings in zeros, as that of an unsigned dtype of the same width does."""
    bits = as_integers(x) if is_arithmetic else x.astype(f"u{x.itemsize}")
    return (bits >> y.astype(bits.dtype)).astype(x.dtype)


@specify.function("elementwise compound")
def lerp(x: Full, y: Tensor, weight: Annotated[Array, lambda broadcast, S: unit(*broadcast(S), scalar=True)]) -> Array:
    return x + weight * (y - x)


# The factor is whole, since integer operands would drop its fraction.
@specify.function("elementwise non-finite")
def addcmul(x: Full, y: Tensor, z: Tensor, value: Annotated[float, one_of(2, -3, 0)] = 1) -> Array:
    return x + value * y * z


@specify.function("elementwise compound non-finite")
def addcdiv(x: Full, y: Tensor, z: Tensor, value: Alpha = 1) -> Array:
    return x + value * y / z


@specify.function("elementwise exact selects non-finite", name="clamp/tensors")
def clamp(x: Full, y: Tensor, z: Tensor) -> Array:
    return np.minimum(np.maximum(x, y), z)


@specify.function("elementwise non-finite")
def add_n(x: Full, y: Full, z: Full) -> Array:
    return x + y + z


@specify.function("elementwise exact reshapes non-finite")
def where(
    condition: Annotated[Array, lambda broadcast, S: mask(*broadcast(S))], x: TensorOrNumber, y: TensorOrNumber
) -> Array:
    return np.where(condition, x, y)
