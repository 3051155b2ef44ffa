"""Elementwise functions of one operand."""

from collections.abc import Callable
from typing import Annotated, Unpack

import numpy as np
import scipy

from tensorcase.model.dtypes import COMPLEX, FLOATS, INTEGERS
from tensorcase.operators.definition import Array, Details, Family, Pick, Reference, one_of
from tensorcase.operators.signature import Declared, positive, real, tensor, unit

specify = Family()
SPECIFICATIONS = specify.specifications

Tensor = Annotated[Array, lambda S: real(*S)]
Positive = Annotated[Array, lambda S: positive(*S)]
Probability = Annotated[Array, lambda S: unit(*S)]
WithinOne = Annotated[Array, lambda S: tensor("2 * U - 1", *S, repeats=True)]

EVERYWHERE = "float-range non-finite"
C99 = f"{EVERYWHERE} whole-plane"
NUMPY_NAMES = {"neg": "negative", "conj_physical": "conj", "atan": "arctan", "asinh": "arcsinh"}
SCIPY_NAMES = {"bessel_j0": "j0", "bessel_j1": "j1"}


def table(
    names: str, traits: str = "", prefix: str = "", **details: Unpack[Details]
) -> Callable[[Reference], Reference]:
    """Return a decorator that makes an elementwise operator of each name, which its reference gets as `function`."""
    each = {"function": names.split()}
    return specify.function(
        f"elementwise {traits}", name="{function}", call=prefix + "{function}", each=each, **details
    )


def within_or_anywhere(pick: Pick, S: list[int], domain: str) -> Declared:
    """Return the operand of a function that has this real domain, and the whole plane if it is complex."""
    return tensor(domain, *S, repeats=True) if pick("in its real domain", "anywhere") != "anywhere" else real(*S)


@table("real imag", dtypes=COMPLEX)
@table("exp expm1 sin cos tan atan sinh cosh tanh asinh", C99)
@table("exp2 deg2rad rad2deg angle", EVERYWHERE)
@table("sinc", "non-finite")
@table("signbit frexp")  # a cast need not keep the sign of a NaN, and an infinity has no exponent
@table("square reciprocal", "full-range non-finite")
@table("isnan isinf isfinite isposinf isneginf logical_not", "exact non-finite")
@table("neg", "exact non-finite", forms={"operator": "-x"})
@table("abs", "exact non-finite whole-plane")
@table("floor ceil trunc conj_physical", "exact non-finite")
def of_any_number(x: Tensor, *, function: str) -> Array:
    return getattr(np, NUMPY_NAMES.get(function, function))(x)


@table("sqrt log log2 log10 log1p", "full-range non-finite whole-plane")
def of_a_positive_number(x: Positive, *, function: str) -> Array:
    return getattr(np, function)(x)


@table("asin acos atanh", C99)
def inverse_within_one(
    x: Annotated[Array, lambda pick, S: within_or_anywhere(pick, S, "2 * U - 1")], *, function: str
) -> Array:
    return getattr(np, "arc" + function[1:])(x)


@specify.function(f"elementwise {C99}")
def acosh(x: Annotated[Array, lambda pick, S: within_or_anywhere(pick, S, "4 * U + 1")]) -> Array:
    return np.arccosh(x)


@specify.function("elementwise full-range non-finite")
def rsqrt(x: Positive) -> Array:
    return 1 / np.sqrt(x)


@specify.function("elementwise", name="sgn")
@specify.function("elementwise exact")
def sign(x: Tensor) -> Array:
    """Before its release 2, NumPy means something else by the sign of a complex number."""
    return x / np.where(x == 0, 1, np.abs(x)) if np.iscomplexobj(x) else np.sign(x)


@specify.function("elementwise non-finite", name="round")
def rounded(x: Tensor, decimals: Annotated[int, one_of(1, 2, -1)] = 0, *, any_tie: bool = False) -> Array:
    """A tie goes to the even neighbour. With `any_tie`, either is right."""
    return np.where(x.real % 1 == 0.5, np.nan, np.round(x, decimals)) if any_tie else np.round(x, decimals)


@specify.function("elementwise non-finite")
def frac(x: Tensor) -> Array:
    return x - np.trunc(x)


@specify.function("elementwise exact by-dtype", dtypes=INTEGERS, forms={"operator": "~x"})
def bitwise_not(x: Tensor) -> Array:
    return ~as_integers(x)


def as_integers(x: Array) -> Array:
    """Return whole numbers in their own dtype, or in int64 if they came as floats."""
    return x.astype("int64") if x.dtype.kind == "f" else x


@specify.function("elementwise exact by-dtype non-finite")
def nan_to_num(
    x: Tensor,
    nan: Annotated[float, one_of(1.0, -2.5)] = 0.0,
    posinf: Annotated[float | None, one_of(2.0, 0.0)] = None,
    neginf: Annotated[float | None, one_of(-2.0, 0.0)] = None,
) -> Array:
    """With None, an infinity becomes the dtype's limit."""
    return np.nan_to_num(x, nan=nan, posinf=posinf, neginf=neginf)


@specify.function("elementwise exact non-finite")
def clamp(
    x: Tensor,
    low: Annotated[float | None, one_of(0, 0.5, None, -1.5, 2, 3)],
    high: Annotated[float | None, lambda pick, low: pick(2, 2.5) if low is None else pick(2, 2.5, None)],
) -> Array:
    """Where the bounds cross, the upper one holds."""
    return np.clip(x, low, high)


@specify.function(f"elementwise {EVERYWHERE}")
def sigmoid(x: Tensor) -> Array:
    return 1 / (1 + np.exp(-x))


@specify.function("elementwise non-finite", dtypes=FLOATS)
def logit(
    x: Annotated[Array, lambda S, eps: unit(*S) if eps is None else tensor("1.5 * U - 0.25", *S, repeats=True)],
    eps: Annotated[float | None, one_of(0.25, 2**-6)] = None,
) -> Array:
    probabilities = x if eps is None else np.where(x < eps, eps, np.minimum(x, 1 - eps))
    return np.log(probabilities / (1 - probabilities))


# The factor and the bias are whole, since an integer operand would drop their fractions.
@specify.function("elementwise compound")
def scale(
    x: Tensor,
    scale: Annotated[float, one_of(2.0, 3.0, 1.0, 0.0)],
    bias: Annotated[float, one_of(1.0, 3.0)] = 0.0,
    bias_after_scale: bool = True,
    act: Annotated[str | None, one_of("relu", "tanh", "sigmoid")] = None,
) -> Array:
    scaled = scale * x + bias if bias_after_scale else scale * (x + bias)
    if act == "relu":
        return np.maximum(scaled, 0)
    if act == "tanh":
        return np.tanh(scaled)
    return sigmoid(scaled) if act == "sigmoid" else scaled


@specify.function("elementwise non-finite")
def stanh(
    x: Tensor,
    scale_a: Annotated[float, one_of(2.0, -0.5)] = 0.67,
    scale_b: Annotated[float, one_of(0.5, -2.0)] = 1.7159,
) -> Array:
    return scale_b * np.tanh(scale_a * x)


@table("bessel_j0 bessel_j1", prefix="special.")
@table("i0e i1e erfcx ndtr log_ndtr", EVERYWHERE, prefix="special.")
@table("erf erfc", EVERYWHERE)
@table("digamma")
def special_of_any_number(x: Tensor, *, function: str) -> Array:
    return getattr(scipy.special, SCIPY_NAMES.get(function, function))(x)


@table("i1", "float-range", prefix="special.")
@table("i0", "float-range")
def modified_bessel(x: Tensor, *, function: str) -> Array:
    """The exponential is taken in halves, since it overflows before the answer does."""
    half = np.exp(np.abs(x) / 2)
    return getattr(scipy.special, function + "e")(x) * half * half


@specify.function("elementwise non-finite", call="special.entr")
def entr(x: Positive) -> Array:
    return scipy.special.entr(x)


@specify.function("elementwise non-finite")
def erfinv(x: WithinOne) -> Array:
    return scipy.special.erfinv(x)


@specify.function("elementwise non-finite", call="special.ndtri")
def ndtri(x: Probability) -> Array:
    return scipy.special.ndtri(x)


@specify.function(f"elementwise {EVERYWHERE}")
def lgamma(x: Positive) -> Array:
    return scipy.special.gammaln(x)


@specify.function("elementwise")
def polygamma(x: Tensor, order: Annotated[int, one_of(1, 2, 0, 5)]) -> Array:
    return scipy.special.polygamma(order, x)


@specify.function("elementwise")
def mvlgamma(
    x: Annotated[Array, lambda S, p: tensor(f"4 * U + {(p + 1) // 2}", *S, repeats=True)],
    p: Annotated[int, one_of(2, 1, 5)],
) -> Array:
    """It is defined above (p - 1) / 2."""
    return scipy.special.multigammaln(x, p)
