"""Activations."""

import math
from typing import Annotated, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, one_of
from tensorcase.operators.signature import put, real

specify = Family()
SPECIFICATIONS = specify.specifications

EVERYWHERE = "elementwise float-range non-finite"

Tensor = Annotated[Array, lambda S: real(*S)]
WithAxes = Annotated[Array, lambda S1: real(*S1)]
Axis = Annotated[int, lambda axis, S1: axis(S1)]
Alpha = Annotated[float, one_of(0.5, 2.0)]
Lambda = Annotated[float, one_of(1.5, 0.0)]


@specify.functional("elementwise exact non-finite")
def relu(x: Tensor) -> Array:
    return np.maximum(x, 0)


@specify.functional(EVERYWHERE)
def relu6(x: Tensor) -> Array:
    return np.clip(x, 0, 6)


@specify.functional(EVERYWHERE)
def leaky_relu(x: Tensor, negative_slope: Annotated[float, one_of(0.25, 0.0, 2.0, -0.5)] = 0.01) -> Array:
    return np.where(x > 0, x, negative_slope * x)


@specify.functional(EVERYWHERE)
def elu(x: Tensor, alpha: Alpha = 1.0) -> Array:
    return np.where(x > 0, x, alpha * np.expm1(x))


@specify.functional(EVERYWHERE)
def celu(x: Tensor, alpha: Alpha = 1.0) -> Array:
    return np.where(x > 0, x, alpha * np.expm1(x / alpha))


@specify.functional(EVERYWHERE)
def selu(
    x: Tensor,
    scale: Annotated[float, one_of(2.0)] = 1.0507009873554805,
    alpha: Alpha = 1.6732632423543772,
) -> Array:
    return scale * elu(x, alpha)


@specify.functional(EVERYWHERE)
def gelu(x: Tensor, approximate: Literal["none", "tanh"] = "none") -> Array:
    if approximate == "tanh":
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return x / 2 * np.vectorize(math.erfc, otypes=[float])(-x / math.sqrt(2))


@specify.functional(EVERYWHERE)
def silu(x: Tensor) -> Array:
    return x / (1 + np.exp(-x))


@specify.functional(EVERYWHERE)
def mish(x: Tensor) -> Array:
    return x * np.tanh(np.logaddexp(x, 0))


# The bounds are whole, since an integer operand would drop their fractions.
@specify.functional(EVERYWHERE)
def hardtanh(
    x: Tensor,
    min_val: Annotated[float, one_of(0.0, -3.0, 1.0)] = -1.0,
    max_val: Annotated[float, one_of(2.0)] = 1.0,
) -> Array:
    return np.clip(x, min_val, max_val)


# A framework may document its slope as 0.1666667.
@specify.functional(EVERYWHERE, precision=2e-7)
def hardsigmoid(
    x: Tensor,
    slope: Annotated[float, one_of(0.25, 2.0)] = 1 / 6,
    offset: Annotated[float, one_of(0.0, 1.0)] = 0.5,
) -> Array:
    return np.clip(slope * x + offset, 0, 1)


@specify.functional(EVERYWHERE)
def hardswish(x: Tensor) -> Array:
    return x * hardsigmoid(x)


@specify.functional("elementwise")
def hardshrink(x: Tensor, lambd: Lambda = 0.5) -> Array:
    return np.where(np.abs(x) > lambd, x, 0)


@specify.functional(EVERYWHERE)
def softshrink(x: Tensor, lambd: Lambda = 0.5) -> Array:
    return x - np.clip(x, -lambd, lambd)


@specify.functional(EVERYWHERE)
def tanhshrink(x: Tensor) -> Array:
    return x - np.tanh(x)


@specify.functional(EVERYWHERE)
def softsign(x: Tensor) -> Array:
    return x / (1 + np.abs(x))


@specify.functional(EVERYWHERE)
def softplus(
    x: Tensor,
    beta: Annotated[float, one_of(2.0, 0.5)] = 1.0,
    threshold: Annotated[float, one_of(1.0)] = 20.0,
) -> Array:
    return np.where(beta * x > threshold, x, np.logaddexp(beta * x, 0) / beta)


@specify.functional(EVERYWHERE)
def logsigmoid(x: Tensor) -> Array:
    return -np.logaddexp(-x, 0)


@specify.functional("elementwise")
def threshold(
    x: Tensor,
    threshold: Annotated[float, one_of(1.0, 0.0)],
    value: Annotated[float, one_of(3.0, 0.0)],
) -> Array:
    return np.where(x > threshold, x, value)


@specify.functional("elementwise")
def thresholded_relu(
    x: Tensor,
    threshold: Annotated[float, one_of(0.0, -2.0)] = 1.0,
    value: Annotated[float, one_of(3.0)] = 0.0,
) -> Array:
    return np.where(x > threshold, x, value)


@specify.functional("elementwise")
def rrelu(
    x: Tensor,
    lower: Annotated[float, one_of(0.25, 0.0)] = 1 / 8,
    upper: Annotated[float, one_of(0.5, 0.25)] = 1 / 3,
    training: Annotated[bool, lambda pick, lower, upper: lower == upper and pick(False, True)] = False,
) -> Array:
    """In training the slope is random, so that is tried only where the range holds one."""
    return np.where(x > 0, x, (lower + upper) / 2 * x)


@specify.functional()
def prelu(
    x: Annotated[Array, lambda n, c, B, channels_last: real(n, *B, c) if channels_last else real(n, c, *B)],
    weight: Annotated[Array, lambda pick, c: real(pick(c, 1))],
    channels_last: bool = False,
) -> Array:
    slopes = weight if channels_last else weight.reshape([weight.size] + [1] * (x.ndim - 2))
    return np.where(x > 0, x, slopes * x)


@specify.functional()
def glu(x: Annotated[Array, lambda S1, dim: real(*put(S1, dim, 2 * S1[dim]))], dim: Axis) -> Array:
    values, gates = np.split(x, 2, dim)
    return values / (1 + np.exp(-gates))


@specify.functional("exact selects")
def maxout(
    x: Annotated[Array, lambda n, c, h, w, groups, dim: real(*put([n, c, h, w], dim, c * groups))],
    groups: Annotated[int, one_of(2, 3)],
    dim: Annotated[int, one_of(3, -1)] = 1,
) -> Array:
    channels_last = np.moveaxis(x, dim, -1)
    grouped = channels_last.reshape((*channels_last.shape[:-1], x.shape[dim] // groups, groups))
    return np.moveaxis(grouped.max(-1), -1, dim)


@specify.functional("non-finite")
def softmax(x: WithAxes, dim: Axis) -> Array:
    return np.exp(log_softmax(x, dim))


@specify.functional("non-finite")
def log_softmax(x: WithAxes, dim: Axis) -> Array:
    shifted = x - x.max(dim, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(dim, keepdims=True))


@specify.functional("non-finite")
def softmin(x: WithAxes, dim: Axis) -> Array:
    return softmax(-x, dim)


@specify.functional("elementwise")
def dropout(
    x: Tensor,
    p: Annotated[float, lambda pick, training: pick(0.0, 1.0) if training else pick(0.0, 1.0, 0.25)],
    training: bool = True,
    mode: Literal["upscale_in_train", "downscale_in_infer"] = "upscale_in_train",
) -> Array:
    """Only the settings whose answer is certain are drawn."""
    return x * (1 - p) if training or mode == "downscale_in_infer" else x + 0
