"""Affine quantization: a value is divided by a scale, rounded, moved by a zero point and clamped.

A kernel may multiply by the scale's reciprocal in float32, so a value that is about halfway between two levels has no
defined answer. A reference gives NaN there, which is not judged.
"""

from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications


NEAR = 1e-6  # a share of a level that a few roundings in float32 cannot cross
SCALE_ROUNDING = 1e-7  # a scale is kept in float32
RANGES = {"quint8": (0, 255), "qint8": (-128, 127), "qint32": (-(2**31), 2**31 - 1)}


def scale_operand(*shape: int) -> Declared:
    """Return an operand of scales."""
    return tensor("0.05 + U / 2", *shape, dtypes=["float32"])


def zero_point_operand(*shape: int) -> Declared:
    """Return an operand of zero points, which are inside every range that is drawn."""
    return tensor("8 * U", *shape, dtypes=["int32"])


def _scale(pick: Pick) -> Any:
    """Return a scale, as a number or as an operand."""
    scale = pick(0.3, 0.015625, 1.0, 2.5, "a tensor")
    return scale_operand() if scale == "a tensor" else scale


Scale = Annotated[float | Array, _scale]
ZeroPoint = Annotated[
    int | Array, lambda pick, scale: zero_point_operand() if isinstance(scale, Declared) else pick(8, 0, 3, 31)
]
Lowest = Annotated[int, one_of(0, -8, -128)]
Highest = Annotated[int, one_of(31, 127, 255)]


def quantized(x: Array, scale: Any, zero_point: Any, low: int, high: int) -> tuple[Array, Array]:
    """Return each value's level, and the number that this level stands for."""
    steps = x.astype(float) / scale
    is_halfway = np.abs(steps % 1 - 0.5) < NEAR * (np.abs(steps) + zero_point + 1)
    is_clamped = (steps + zero_point < low) | (steps + zero_point > high)
    levels = np.where(is_halfway & ~is_clamped, np.nan, np.clip(np.rint(steps) + zero_point, low, high))
    return levels, (levels - zero_point) * scale


@specify.function("own-gradient", dtypes=FLOATS, precision=SCALE_ROUNDING)
def fake_quantize_per_tensor_affine(
    x: Annotated[Array, lambda S: real(*S)], scale: Scale, zero_point: ZeroPoint, quant_min: Lowest, quant_max: Highest
) -> Array:
    return quantized(x, scale, zero_point, quant_min, quant_max)[1]


@specify.function("own-gradient", dtypes=FLOATS, precision=SCALE_ROUNDING)
def fake_quantize_per_channel_affine(
    x: Annotated[Array, lambda S1: real(*S1)],
    scales: Annotated[Array, lambda S1, dim: scale_operand(S1[dim])],
    zeros: Annotated[Array, lambda S1, dim: zero_point_operand(S1[dim])],
    dim: Annotated[int, lambda pick, S1: pick(*range(len(S1)))],
    quant_min: Lowest,
    quant_max: Highest,
) -> Array:
    return np.moveaxis(quantized(np.moveaxis(x, dim, -1), scales, zeros, quant_min, quant_max)[1], -1, dim)


@specify.function("casts by-dtype eager")
def quantize_per_tensor(
    x: Annotated[Array, lambda S: real(*S, grad=False)],
    scale: Scale,
    zero_point: ZeroPoint,
    kind: Literal["quint8", "qint8", "qint32"],
) -> tuple[Array, Array]:
    """The integers that are stored, and what they are dequantized to."""
    return quantized(x, scale, zero_point, *RANGES[kind])
