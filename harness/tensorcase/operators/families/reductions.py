"""Reductions: sums, extremes, spreads, norms, and the comparisons of whole tensors."""

import math
from typing import Annotated, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.lanes import Axes, AxisOrAll, Dims, Tensor, lanes_of, single_axes
from tensorcase.operators.signature import Declared, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

ENDS = {"end": ("max", "min")}
SELECTS = "exact selects non-finite"
ORDERS = (2, 1, math.inf, 3, 0, -math.inf, 1.5, -1)
# Two operands of any other values would differ almost everywhere. These do not depend on an operand's seed.
POSITION = "np.arange(U.size).reshape(U.shape)"
RAMP = f"{POSITION} % 4"
RAMP_BUT_THE_LAST = f"{RAMP} + ({POSITION} == U.size - 1)"
RAMP_WITH_NAN = f"np.where({RAMP} == 1, np.nan, {RAMP})"


def norm_axes(pick: Pick, S: list[int]) -> Dims:
    """Choose the axes of `norm`: one, all or those of a matrix."""
    usual, *others = single_axes(len(S))
    matrices = [[0, -1], [-1, -2]] if len(S) > 1 else []
    chosen: Dims = pick(usual, None, *others, *matrices)
    return chosen


def compared(formula: str, shape: list[int]) -> Declared:
    """Return the first operand of a comparison. Without a formula its values are any."""
    return tensor(formula, *shape, repeats=True) if formula else real(*shape)


def counterpart(x: Declared) -> Declared:
    """Return the second operand of a comparison. If the first has a formula, at most their last elements differ."""
    return compared(RAMP, list(x.shape)) if x.domain == RAMP_BUT_THE_LAST else x


Broadcast = Annotated[Array, lambda broadcast, S: real(*broadcast(S))]
# It is drawn only where `unbiased` is left out, since a call may not give both.
Correction = Annotated[float, lambda pick, unbiased: pick(1, 0, 2, 0.5) if unbiased else 1]


@specify.function("non-finite", name="sum")
def total(x: Tensor, dim: Axes = None, keepdim: bool = False) -> Array:
    return lanes_of(x, dim, keepdim).sum(-1)


@specify.function("non-finite")
def nansum(x: Tensor, dim: Axes = None, keepdim: bool = False) -> Array:
    return np.nansum(lanes_of(x, dim, keepdim), -1)


@specify.function("averages non-finite")
def mean(x: Tensor, dim: Axes = None, keepdim: bool = False) -> Array:
    return lanes_of(x, dim, keepdim).mean(-1)


@specify.function("averages non-finite")
def nanmean(x: Tensor, dim: Axes = None, keepdim: bool = False) -> Array:
    return nansum(x, dim, keepdim) / total(~np.isnan(x), dim, keepdim)


@specify.function("non-finite")
def prod(x: Tensor, dim: Axes = None, keepdim: bool = False) -> Array:
    return lanes_of(x, dim, keepdim).prod(-1)


@specify.function(name="prod/whole")
def whole_product(x: Annotated[Array, lambda S: tensor("U + 0.5", *S, repeats=True)]) -> Array:
    """The factors are near 1, so that the product of many fits the dtype."""
    return np.asarray(x.prod())


@specify.function("exact non-finite", name="{quantifier}", each={"quantifier": ("all", "any")})
def truth(x: Tensor, dim: Axes = None, keepdim: bool = False, *, quantifier: str = "all") -> Array:
    return getattr(np, quantifier)(lanes_of(x != 0, dim, keepdim), -1)


@specify.function("exact non-finite")
def count_nonzero(x: Tensor, dim: Axes = None, keepdim: bool = False) -> Array:
    return total(x != 0, dim, keepdim)


@specify.function("non-finite")
def logsumexp(x: Tensor, dim: Axes = None, keepdim: bool = False) -> Array:
    lanes = lanes_of(x, dim, keepdim)
    largest = lanes.real.max(-1, initial=-np.inf)
    shift = np.where(np.isfinite(largest), largest, 0)
    return shift + np.log(np.exp(lanes - shift[..., None]).sum(-1))


@specify.function(SELECTS, name="a{end}", each=ENDS)
def extreme(x: Tensor, dim: Axes = None, keepdim: bool = False, *, end: str = "max") -> Array:
    return getattr(np, end)(lanes_of(x, dim, keepdim), -1)


@specify.function(f"{SELECTS} as-asked", name="arg{end}", each=ENDS, indices=[0])
def extreme_index(
    x: Tensor,
    dim: AxisOrAll = None,
    keepdim: bool = False,
    dtype: Literal["int64", "int32"] = "int64",
    *,
    end: str = "max",
) -> Array:
    return getattr(np, "arg" + end)(lanes_of(x, dim, keepdim), -1)


@specify.function(SELECTS, name="{end}", each=ENDS, indices=[1])
def extreme_and_index(
    x: Tensor, dim: Axes = None, keepdim: bool = False, *, end: str = "max", with_indices: bool = False
) -> Array | tuple[Array, Array]:
    values = extreme(x, dim, keepdim, end=end)
    if with_indices and isinstance(dim, int):
        return values, extreme_index(x, dim, keepdim, end=end)
    return values


@specify.function(f"elementwise {SELECTS}", name="{end}/pair", each=ENDS)
def extreme_of_two(x: Tensor, y: Broadcast, *, end: str = "max") -> Array:
    return np.maximum(x, y) if end == "max" else np.minimum(x, y)


@specify.function(SELECTS)
def aminmax(x: Tensor, dim: AxisOrAll = None, keepdim: bool = False) -> tuple[Array, Array]:
    return extreme(x, dim, keepdim, end="min"), extreme(x, dim, keepdim, end="max")


@specify.function("compound non-finite", name="{measure}", each={"measure": ("var", "std")})
def deviation(
    x: Tensor,
    dim: Axes = None,
    unbiased: bool = True,
    keepdim: bool = False,
    correction: Correction = 1,
    *,
    measure: str = "var",
) -> Array:
    lanes = lanes_of(x, dim, keepdim)
    freedom = lanes.shape[-1] - (correction if unbiased else 0)
    if freedom <= 0:
        raise ValueError("there is no degree of freedom")
    variance = (np.abs(lanes - lanes.mean(-1, keepdims=True)) ** 2).sum(-1) / freedom
    return variance if measure == "var" else np.sqrt(variance)


@specify.function("non-finite", name="{measure}_mean", each={"measure": ("var", "std")})
def deviation_and_mean(
    x: Tensor,
    dim: Axes = None,
    unbiased: bool = True,
    keepdim: bool = False,
    correction: Correction = 1,
    *,
    measure: str = "var",
) -> tuple[Array, Array]:
    return deviation(x, dim, unbiased, keepdim, correction, measure=measure), mean(x, dim, keepdim)


# An infinite order selects one element.
@specify.function("selects compound non-finite", call="linalg.vector_norm")
def vector_norm(x: Tensor, p: Annotated[float, one_of(*ORDERS)], dim: Axes = None, keepdim: bool = False) -> Array:
    sizes = lanes_of(np.abs(x), dim, keepdim)
    if p == 0:
        return (sizes != 0).sum(-1)
    if math.isinf(p):
        return sizes.max(-1) if p > 0 else sizes.min(-1)
    return (sizes**p).sum(-1) ** (1 / p)


@specify.function("selects compound non-finite")
def norm(
    x: Tensor,
    p: Annotated[float | str, lambda pick, dim: "fro" if isinstance(dim, list) else pick(*ORDERS)],
    dim: Annotated[Dims, norm_axes] = None,
    keepdim: Annotated[bool, lambda pick, dim: dim is not None and pick(False, True)] = False,
) -> Array:
    """Two axes get only the Frobenius norm. With another order, releases differ on whether they are a matrix."""
    return vector_norm(x, 2 if isinstance(p, str) else p, dim, keepdim)


@specify.function("selects compound non-finite")
def dist(x: Tensor, y: Broadcast, p: Annotated[float, one_of(*ORDERS)] = 2) -> Array:
    return vector_norm(x - y, p)


@specify.function("non-finite")
def equal(
    x: Annotated[Array, lambda pick, S: compared(pick("", RAMP, RAMP_BUT_THE_LAST), S)],
    y: Annotated[Array, counterpart],
) -> Array:
    return np.asarray(np.array_equal(x, y))


@specify.function("non-finite", dtypes=("float32", "float64"))
def allclose(
    x: Annotated[Array, lambda pick, S: compared(pick("", RAMP, RAMP_BUT_THE_LAST, RAMP_WITH_NAN), S)],
    y: Annotated[Array, counterpart],
    rtol: Annotated[float, one_of(0.25, 0.5, 0.0)] = 1e-5,
    atol: Annotated[float, one_of(2.0, 8.0, 0.0)] = 1e-8,
    equal_nan: bool = False,
) -> Array:
    return np.asarray(np.allclose(x, y, rtol, atol, equal_nan))
