"""Padding, and the operators that move an image's elements among its channels, pixels and frames."""

from typing import Annotated, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.pooling import from_channels_first, to_channels_first
from tensorcase.operators.families.shapes import Shape, one_way
from tensorcase.operators.signature import Declared, Impossible, real

specify = Family()
SPECIFICATIONS = specify.specifications

MOVES = "exact non-finite"
DATA_FORMATS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}  # by the number of spatial axes
# Before and after each axis, from the last. A negative width cuts entries off.
WIDTHS = ([1, 2, 0, 1, 1, 0], [1] * 6, [0] * 6, [-1, 1, 1, -1, 0, -1], [3, 0, 0, 4, 5, 5], [0, 7, 6, 0, 1, 1])
NUMPY_MODES = {"reflect": "reflect", "replicate": "edge", "circular": "wrap"}


def pad_input(pick: Pick, w: int, h: int, d: int, n: int, c: int, rank: int, mode: str, data_format: str) -> Declared:
    """Return an input with so many spatial axes. Only a constant pads one that has no other axis."""
    space = [d, h, w][-rank:]
    if data_format:
        return real(*([n, *space, c] if data_format.endswith("C") else [n, c, *space]))
    ways = {"batched": [n, c, *space], "unbatched": [c, *space]}
    return real(*one_way(pick, {**ways, "only spatial axes": space} if mode == "constant" else ways))


def padded_axes(ndim: int, count: int, data_format: str | None, pad_from_left_axis: bool) -> list[int]:
    """Return the axis that each pair of widths is for."""
    if count == ndim and pad_from_left_axis:
        return list(range(ndim))
    last = ndim - 2 if data_format and data_format.endswith("C") else ndim - 1
    return list(range(last, last - count, -1))


def pad_widths(pick: Pick, x: Declared, rank: int, mode: str, data_format: str, pad_from_left_axis: bool) -> Shape:
    """Return widths that each axis has enough entries for."""
    widths: Shape = pick(*(each[: 2 * rank] for each in WIDTHS))
    for number, axis in enumerate(padded_axes(len(x.shape), rank, data_format, pad_from_left_axis)):
        sides = widths[2 * number : 2 * number + 2]
        kept, added = x.shape[axis] + sum(min(each, 0) for each in sides), max(*sides, 0)
        needed = {"constant": 0, "replicate": 1, "reflect": added + 1, "circular": max(added, 1)}[mode]
        if kept < needed:
            raise Impossible
    return widths


def images(pick: Pick, n: int, channels: int, space: Shape, channels_last: bool) -> Declared:
    """Return images, which may have any number of batch axes if their channels come first."""
    if channels_last:
        return real(n, *space, channels)
    return real(*one_way(pick, {"one batch axis": [n], "none": [], "two": [2, n]}), channels, *space)


def deep_images(pick: Pick, n: int, c: int, h: int, w: int, factor: int, channels_last: bool) -> Declared:
    """Return images whose channels make square blocks."""
    return images(pick, n, factor**2 * c, [h, w], channels_last)


def wide_images(pick: Pick, n: int, c: int, h: int, w: int, factor: int, channels_last: bool) -> Declared:
    """Return images whose pixels make square blocks."""
    return images(pick, n, c, [factor * h, factor * w], channels_last)


def grouped(pick: Pick, n: int, c: int, h: int, w: int, groups: int, channels_last: bool) -> Declared:
    """Return a batch whose channels make equal groups."""
    if channels_last:
        return real(n, h, w, groups * c)
    return real(n, groups * c, *[2, h, w][-pick(2, 1, 3) :])


def frames(n: int, c: int, h: int, w: int, seg_num: int, channels_last: bool) -> Declared:
    """Return the frames of some clips, with channels of which each drawn share is a whole number."""
    return real(seg_num * n, h, w, 8 * c) if channels_last else real(seg_num * n, 8 * c, h, w)


Factor = Annotated[int, one_of(2, 1, 3)]


@specify.functional(MOVES, name="pad/{rank}d", each={"rank": (1, 3)})
@specify.functional(MOVES)
def pad(
    x: Annotated[Array, pad_input],
    widths: Annotated[Shape, pad_widths],
    mode: Literal["constant", "reflect", "replicate", "circular"] = "constant",
    value: Annotated[int, lambda pick, mode: pick(0, 3) if mode == "constant" else 0] = 0,
    data_format: Annotated[str | None, lambda pick, rank: pick(None, *DATA_FORMATS[rank])] = None,
    pad_from_left_axis: bool = True,
    *,
    rank: int = 2,
) -> Array:
    """The widths start with the last axis. With `pad_from_left_axis`, those for every axis start with the first."""
    if mode == "circular" and min(widths) < 0:
        raise ValueError("nothing says whether the entries that are cut off still wrap around")
    added, kept = [(0, 0)] * x.ndim, [slice(None)] * x.ndim
    for number, axis in enumerate(padded_axes(x.ndim, len(widths) // 2, data_format, pad_from_left_axis)):
        before, after = widths[2 * number : 2 * number + 2]
        added[axis] = max(before, 0), max(after, 0)
        kept[axis] = slice(max(-before, 0), x.shape[axis] + min(after, 0))
    if mode == "constant":
        return np.pad(x[tuple(kept)], added, "constant", constant_values=value)
    padded: Array = np.pad(x[tuple(kept)], added, NUMPY_MODES[mode])  # type: ignore[call-overload]
    return padded


@specify.functional(MOVES)
def pixel_shuffle(
    x: Annotated[Array, deep_images],
    factor: Factor,
    channels_last: bool = False,
) -> Array:
    x = to_channels_first(x, channels_last)
    *batch, channels, height, width = x.shape
    blocks = x.reshape((*batch, channels // factor**2, factor, factor, height, width))
    spread = np.moveaxis(blocks, (-4, -3), (-3, -1))
    result = spread.reshape((*batch, channels // factor**2, height * factor, width * factor))
    return from_channels_first(result, channels_last)


@specify.functional(MOVES)
def pixel_unshuffle(
    x: Annotated[Array, wide_images],
    factor: Factor,
    channels_last: bool = False,
) -> Array:
    x = to_channels_first(x, channels_last)
    *batch, channels, height, width = x.shape
    spread = x.reshape((*batch, channels, height // factor, factor, width // factor, factor))
    blocks = np.moveaxis(spread, (-3, -1), (-4, -3))
    result = blocks.reshape((*batch, channels * factor**2, height // factor, width // factor))
    return from_channels_first(result, channels_last)


@specify.functional(MOVES)
def channel_shuffle(x: Annotated[Array, grouped], groups: Factor, channels_last: bool = False) -> Array:
    axis = -1 if channels_last else 1
    order = np.arange(x.shape[axis]).reshape(groups, x.shape[axis] // groups).T
    return x.take(order.ravel(), axis)


@specify.functional(MOVES)
def temporal_shift(
    x: Annotated[Array, frames],
    seg_num: Factor,
    shift_ratio: Annotated[float, one_of(0.125, 0.375)] = 0.25,
    channels_last: bool = False,
) -> Array:
    """One share of the channels comes from the frame before, and the next share from the frame after."""
    x = to_channels_first(x, channels_last)
    share, both = int(x.shape[1] * shift_ratio), int(x.shape[1] * 2 * shift_ratio)
    clips = x.reshape((len(x) // seg_num, seg_num, *x.shape[1:]))
    shifted = clips.copy()
    shifted[:, :, :both] = 0
    shifted[:, 1:, :share] = clips[:, :-1, :share]
    shifted[:, :-1, share:both] = clips[:, 1:, share:both]
    return from_channels_first(shifted.reshape(x.shape), channels_last)
