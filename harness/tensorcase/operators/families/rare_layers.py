"""The rarer layers, and the older names of common ones."""

import math
from typing import Annotated, Any

import numpy as np

from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.activations import Tensor, silu
from tensorcase.operators.families.pooling import (
    RANKS,
    ChannelsFirst,
    Kernel,
    OutputSize,
    PerAxis,
    Stride,
    adaptive_taps,
    maxima,
    per_axis,
    sliding_taps,
)
from tensorcase.operators.families.resampling import (
    AlignCorners,
    AlignMode,
    Factors,
    Image,
    Mode,
    Plane,
    ScaleFactor,
    Size,
    Sizes,
    drawn_size,
    mode_among,
    resized,
)
from tensorcase.operators.signature import Declared, real

specify = Family()
SPECIFICATIONS = specify.specifications

Ratios = float | list[float] | None

FRACTIONAL_RANKS = {"rank": (2, 3)}


@specify.functional("elementwise")
def swish(x: Tensor) -> Array:
    return silu(x)


@specify.functional()
def swiglu(
    x: Annotated[Array, lambda S1, y: real(*S1) if y else real(*S1[:-1], 2 * S1[-1])],
    y: Annotated[Array, lambda S1: real(*S1)] | None = None,
) -> Array:
    gates, values = np.split(x, 2, -1) if y is None else (x, y)
    return np.asarray(silu(gates) * values)


@specify.function(dtypes=FLOATS)
def conv_tbc(
    x: Annotated[Array, lambda m, b, c, weight: real(m + weight.shape[0] - 1, b, c)],
    weight: Annotated[Array, lambda pick, c, k: real(pick(2, 1, 3), c, k)],
    bias: Annotated[Array, lambda k: real(k)],
    pad: Annotated[int, one_of(1, 3)] = 0,
) -> Array:
    """The axes are time, batch and channels."""
    padded = np.pad(x, [(pad, pad), (0, 0), (0, 0)])
    steps = len(padded) - len(weight) + 1
    return np.asarray(bias + sum(padded[tap : tap + steps] @ matrix for tap, matrix in enumerate(weight)))


@specify.functional("exact non-finite")
def zeropad2d(
    x: Plane,
    padding: Annotated[PerAxis, one_of([1, 2, 0, 1], [0, 0, 0, 0], [0, 3, 2, 0], 1)],
    channels_last: bool = False,
) -> Array:
    left, right, top, bottom = per_axis(padding, 4)
    plane = [(top, bottom), (left, right)]
    return np.pad(x, [(0, 0), *plane, (0, 0)] if channels_last else [(0, 0), (0, 0), *plane])


@specify.function("exact non-finite own-gradient")
def native_channel_shuffle(
    x: Annotated[Array, lambda pick, n, c, h, w, groups: real(n, groups * c, *[h, w, 2][: pick(2, 1, 3)])],
    groups: Annotated[int, one_of(2, 1, 3)],
) -> Array:
    return x[:, np.arange(x.shape[1]).reshape(groups, x.shape[1] // groups).T.ravel()]


# Pooling


@specify.functional("selects", name="max_pool{rank}d_with_indices", each=RANKS, indices=[1])
def max_pool_with_indices(
    x: ChannelsFirst,
    kernel_size: Kernel,
    stride: Stride = None,
    padding: Annotated[PerAxis, lambda pick, rank: pick(0, 1, [0, 1, 0][-rank:])] = 0,
    dilation: Annotated[PerAxis, lambda pick, rank: pick(1, 2, [2, 1, 3][-rank:])] = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
    *,
    rank: int = 2,
    trims: bool = False,
) -> tuple[Array, Array]:
    """The indices are returned whatever `return_indices` says. `trims` is as for the usual pooling."""
    taps, _ = sliding_taps(x.shape[-rank:], kernel_size, stride, padding, dilation, ceil_mode, trims)
    return maxima(x, taps)


@specify.functional("selects", name="adaptive_max_pool{rank}d_with_indices", each=RANKS, indices=[1])
def adaptive_max_pool_with_indices(
    x: ChannelsFirst, output_size: OutputSize, return_indices: bool = False, *, rank: int = 2
) -> tuple[Array, Array]:
    return maxima(x, adaptive_taps(x.shape[-rank:], output_size))


def _fractional_input(
    n: int, c: int, h: int, w: int, kernel_size: PerAxis | None, output_size: PerAxis, output_ratio: Ratios, rank: int
) -> Declared:
    """Return an input with room for the windows.

    An axis that has windows between its first and its last is short, so that half precision holds their positions.
    """
    spare = [1, h, w][-rank:]
    if output_ratio:
        steps = [round(1 / ratio) for ratio in ratios_of(output_ratio, rank)]
        return real(n, c, *(3 * step + extra % step for step, extra in zip(steps, spare)))
    axes = zip(per_axis(output_size, rank), per_axis(kernel_size or 1, rank), spare)
    return real(n, c, *(count + width - 1 + (extra if count < 3 else min(extra, 10)) for count, width, extra in axes))


FractionalInput = Annotated[Array, _fractional_input]
FractionalKernel = Annotated[PerAxis | None, lambda pick, rank: pick(2, 1, 3, [1, 3, 2][-rank:], None)]
FractionalSize = Annotated[
    PerAxis, lambda pick, rank, output_ratio: None if output_ratio else pick(2, 3, 5, [2, 5, 3][-rank:])
]
FractionalRatio = Annotated[Ratios, lambda pick, rank: pick(None, [0.5] * rank, [0.5, 0.25, 0.5][-rank:], 0.5)]
Phase = Annotated[float, one_of(0.5, 0.25, 0.75)]


def ratios_of(output_ratio: float | list[float], rank: int) -> list[float]:
    """Return a ratio for each spatial axis."""
    return output_ratio if isinstance(output_ratio, list) else [output_ratio] * rank


def disjoint_taps(size: int, count: int, phase: float) -> Array:
    """Return, as rows, the coordinates of windows between Graham's pseudorandom cuts. A short row is filled with -1."""
    places = size / count * (np.arange(count + 1) + phase) - 1
    cuts = np.ceil(places).astype(int)
    if cuts[0] != 0 or np.any(np.abs(places - np.rint(places)) < 1e-3):
        raise ValueError("the cuts do not divide the whole axis, or a rounding decides one")
    rows = cuts[:-1, None] + np.arange(np.diff(cuts).max())
    return np.where(rows < cuts[1:, None], rows, -1)


def overlapping_taps(size: int, count: int, width: int, phase: float) -> Array:
    """Return, as rows, the coordinates of windows of one width, which step as Graham's cuts do from end to end."""
    places = np.floor((size - width) / (count - 1) * (np.arange(count) + phase)).astype(int)
    return np.asarray((places - places[0])[:, None] + np.arange(width))


def fractional_maxima(
    x: Array, kernel_size: PerAxis | None, output_size: PerAxis, phase: float, output_ratio: Ratios, rank: int
) -> tuple[Array, Array]:
    """Return the values and the indices of fractional pooling, in which `phase` stands for every random number."""
    space = x.shape[-rank:]
    if output_ratio:
        output_size = [math.floor(size * ratio) for size, ratio in zip(space, ratios_of(output_ratio, rank))]
    counts = per_axis(output_size, rank)
    if kernel_size is None:
        return maxima(x, [disjoint_taps(size, count, phase) for size, count in zip(space, counts)])
    axes = zip(space, counts, per_axis(kernel_size, rank))
    return maxima(x, [overlapping_taps(size, count, width, phase) for size, count, width in axes])


@specify.functional("selects", name="fractional_max_pool{rank}d", each=FRACTIONAL_RANKS, indices=[1])
def fractional_max_pool(
    x: FractionalInput,
    kernel_size: FractionalKernel,
    output_size: FractionalSize,
    random_u: Phase,
    output_ratio: FractionalRatio = None,
    return_indices: bool = False,
    *,
    rank: int = 2,
) -> Array | tuple[Array, Array]:
    values, indices = fractional_maxima(x, kernel_size, output_size, random_u, output_ratio, rank)
    return (values, indices) if return_indices else values


@specify.functional("selects", name="fractional_max_pool{rank}d_with_indices", each=FRACTIONAL_RANKS, indices=[1])
def fractional_max_pool_with_indices(
    x: FractionalInput,
    kernel_size: FractionalKernel,
    output_size: FractionalSize,
    random_u: Phase,
    output_ratio: FractionalRatio = None,
    return_indices: bool = False,
    *,
    rank: int = 2,
) -> tuple[Array, Array]:
    return fractional_maxima(x, kernel_size, output_size, random_u, output_ratio, rank)


# Resizing


@specify.functional("truncates resamples")
def upsample(
    x: Plane,
    size: Size,
    mode: Mode,
    scale_factor: ScaleFactor = None,
    align_corners: AlignCorners = False,
    align_mode: AlignMode = 0,
    channels_last: bool = False,
    *,
    recompute_scale_factor: bool = False,
) -> Array:
    return resized(x, size, mode, scale_factor, align_corners, recompute_scale_factor, align_mode, channels_last)


def _size_in_a_mode(pick: Pick, x: Declared, scale_factor: Factors, mode: str) -> Any:
    """Return the new lengths, unless the domain of a resizing's mode would rule them out."""
    size = drawn_size(x, scale_factor, pick)
    mode_among(lambda _: [mode])(x, size, scale_factor, False, False, pick)
    return size


@specify.functional("truncates resamples", name="upsample_{mode}", each={"mode": ("nearest", "bilinear")})
def upsample_in_a_mode(
    x: Image,
    size: Annotated[Sizes, _size_in_a_mode],
    scale_factor: Annotated[Factors, one_of(2, 1, 3)] = None,
    *,
    mode: str = "nearest",
) -> Array:
    return resized(x, size, mode, scale_factor, mode == "bilinear", False, 0, False)
