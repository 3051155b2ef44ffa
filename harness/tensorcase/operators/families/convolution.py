"""Convolutions, and the unfolding of an image into the blocks that one sees."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, real

specify = Family()
SPECIFICATIONS = specify.specifications

PerAxis = int | list[int]
Padding = int | str | list[Any]
RANKS = {"rank": (2, 1, 3)}


def per_axis(value: PerAxis, rank: int) -> Array:
    """Return an option's value for each spatial axis."""
    return np.zeros(rank, int) + value


def reach(kernel: PerAxis, dilation: PerAxis, rank: int) -> Array:
    """Return the length that a dilated kernel covers along each axis."""
    return (per_axis(kernel, rank) - 1) * dilation + 1


def margins(padding: Padding, rank: int, channels_last: bool, each_end: bool) -> Array:
    """Return a convolution's padding in two rows: before each spatial axis, and after it."""
    amounts = np.array(0 if padding == "valid" else padding)
    if each_end and amounts.ndim == 2:
        return (amounts[1:-1] if channels_last else amounts[2:]).T
    if each_end and amounts.size == 2 * rank:
        return amounts.reshape(rank, 2).T
    return np.zeros((2, rank), int) + amounts


def same_margins(sides: Sequence[int], covered: Array, stride: PerAxis) -> Array:
    """Return the margins that leave one window for each stride that starts in the image. An odd one out goes last."""
    last_start = (np.array(sides) - 1) // stride * stride
    total = np.maximum(last_start + covered - sides, 0)
    return np.array([total // 2, total - total // 2])


def block_margins(padding: PerAxis, each_end: bool) -> Array:
    """Return the padding of an unfolded image in two rows: top and left, then bottom and right."""
    if each_end and np.size(padding) == 4:
        return np.reshape(padding, (2, 2))
    return np.zeros((2, 2), int) + padding


def window_counts(sides: Sequence[int], ends: Array, covered: Array, stride: PerAxis) -> list[int]:
    """Return how many windows fit along each axis of an image that has the margins `ends`."""
    return [max(int(count), 0) for count in (ends.sum(0) + sides - covered) // stride + 1]


def taps(
    kernel: Sequence[int], counts: Sequence[int], stride: PerAxis, dilation: PerAxis
) -> Iterator[tuple[tuple[Any, ...], tuple[Any, ...]]]:
    """Yield the index of each tap of a kernel, and the index of the elements that it meets in a padded image."""
    if 0 in counts:
        raise ValueError("no window fits")
    steps = per_axis(stride, len(kernel))
    for tap in np.ndindex(*kernel):
        starts = np.array(tap) * dilation
        stops = starts + steps * counts
        yield (..., *tap), (..., *map(slice, starts, stops, steps))


def zero_padded(x: Array, ends: Array) -> Array:
    """Return an image with margins of zeros on its last axes."""
    return np.pad(x, [(0, 0)] * (x.ndim - ends.shape[1]) + ends.T.tolist(), "constant")


def cropped(x: Array, starts: Array, sides: Array) -> Array:
    """Return a box of an image's last axes."""
    if sides.min() < 1:
        raise ValueError("the padding leaves no result")
    box: tuple[Any, ...] = (..., *map(slice, starts, starts + sides))
    return x[box]


def in_groups(x: Array, axis: int, groups: int) -> Array:
    """Return an array with its axis of channels split into groups, and the channels of each."""
    if groups < 1:
        raise ValueError("there must be a group")
    return x.reshape((*x.shape[:axis], groups, x.shape[axis] // groups, *x.shape[axis + 1 :]))


def batched(x: Array, rank: int, channels_last: bool) -> Array:
    """Return images with the axes batch, channel and space."""
    batch = x if x.ndim == rank + 2 else x[None]
    return np.moveaxis(batch, -1, 1) if channels_last else batch


def finished(sums: Array, bias: Array | None, ndim: int, channels_last: bool) -> Array:
    """Return grouped sums with their bias added, and with their axes as those of an input that has `ndim`."""
    batch, groups, outputs, *sides = sums.shape
    result = np.moveaxis(sums.reshape((batch, groups * outputs, *sides)), 1, -1)
    if bias is not None:
        result = result + bias
    if not channels_last:
        result = np.moveaxis(result, -1, 1)
    return result if result.ndim == ndim else result[0]


def _side(size: int) -> int:
    """Return an image's side for a size. It may be 0 or 1, but the usual ones have room for a dilated kernel."""
    return size + 2 if size > 1 else size


def _group_width(c: int, groups: int) -> int:
    """Return the number of input channels in a group. With `c` groups, the convolution is depthwise."""
    return 1 if groups == c else c


def _groups(pick: Pick, c: int) -> int:
    """Choose a number of groups."""
    groups = pick(1, 2, "depthwise")
    return c if groups == "depthwise" else int(groups)


def _batch(pick: Pick, n: int) -> list[int]:
    """Choose between an axis of `n` images and none."""
    return [n] if pick("batched", "unbatched") == "batched" else []


def _images(pick: Pick, n: int, c: int, w: int, h: int, groups: int, channels_last: bool, rank: int) -> Declared:
    """Declare a convolution's input. A volume is shallow, so that it stays small."""
    depth = [pick(4, 1, 5)] if rank == 3 else []
    sides = [*depth, _side(h), _side(w)][-rank:]
    channels = _group_width(c, groups) * groups
    return real(n, *sides, channels) if channels_last else real(*_batch(pick, n), channels, *sides)


def _folded_size(pick: Pick, h: int, w: int) -> PerAxis:
    """Choose the sides of a folded image, or one side for both."""
    return [_side(h), _side(w)] if pick("pair", "square") == "pair" else min(_side(h), 17)


def _kernel(pick: Pick, rank: int) -> list[int]:
    """Choose the sides of a kernel."""
    return [int(side) for side in per_axis(pick(2, 1, 3, [3, 2, 4][-rank:]), rank)]


def drawn_padding(pick: Pick, rank: int, channels_last: bool, each_end: bool) -> Any:
    """Choose a convolution's padding."""
    ways: list[Padding] = [0, 1, 3, [1, 0, 2][-rank:], "same", "valid"]
    if each_end:
        pairs = [[1, 0], [2, 1], [0, 2]][-rank:]
        ways.append([end for pair in pairs for end in pair])
        ways.append([[0, 0], *pairs, [0, 0]] if channels_last else [[0, 0], [0, 0], *pairs])
    return pick(*ways)


def drawn_output_padding(pick: Pick, stride: PerAxis, dilation: PerAxis, rank: int) -> PerAxis:
    """Choose an output padding, which may be the greatest that each axis allows."""
    amount = pick(0, 1, "greatest")
    if amount == "greatest":
        return [int(step) - 1 for step in np.maximum(per_axis(stride, rank), dilation)]
    return int(amount)


def drawn_output_size(
    pick: Pick,
    x: Declared,
    weight: Declared,
    stride: PerAxis,
    padding: Padding,
    output_padding: PerAxis,
    dilation: PerAxis,
    channels_last: bool,
    rank: int,
    each_end: bool,
) -> list[int] | None:
    """Choose no size, or the least or greatest that a convolution would take to the size of `x`."""
    way = None if output_padding or padding == "same" else pick(None, "least", "greatest")
    if way is None:
        return None
    sides = np.array(x.shape[1:-1] if channels_last else x.shape[-rank:])
    cut = margins(padding, rank, channels_last, each_end).sum(0)
    least = (sides - 1) * stride + reach(list(weight.shape[2:]), dilation, rank) - cut
    return [max(int(side), 0) for side in (least if way == "least" else least + stride - 1)]


def _columns(
    pick: Pick,
    n: int,
    c: int,
    output_size: PerAxis,
    kernel_size: PerAxis,
    dilation: PerAxis,
    padding: PerAxis,
    stride: PerAxis,
    each_end: bool,
) -> Declared:
    """Declare the blocks that fold to an image of `output_size`, with or without a batch."""
    covered = reach(kernel_size, dilation, 2)
    counts = window_counts(per_axis(output_size, 2).tolist(), block_margins(padding, each_end), covered, stride)
    return real(*_batch(pick, n), c * int(per_axis(kernel_size, 2).prod()), math.prod(counts))


Images = Annotated[Array, _images]
Bias = Annotated[Array, lambda o, groups: real(o * groups)]
Groups = Annotated[int, _groups]
Stride = Annotated[PerAxis, lambda pick, rank: pick(1, 2, 3, [3, 1, 2][-rank:])]
Dilation = Annotated[PerAxis, lambda pick, rank: pick(1, 2, [1, 2, 1][:rank])]
BlockSize = Annotated[PerAxis, one_of(2, 1, 3, [3, 2])]
BlockDilation = Annotated[PerAxis, one_of(2, [2, 1])]
BlockStride = Annotated[PerAxis, one_of(2, 3, [1, 2])]
BlockPadding = Annotated[PerAxis, lambda pick, each_end: pick(0, 1, 3, [0, 2], *([[1, 0, 2, 1]] if each_end else []))]


# Stored checks have the bias before the weight, so here it can have no default.
@specify.functional(name="conv{rank}d", each=RANKS)
def conv(
    x: Images,
    bias: Bias | None,
    weight: Annotated[
        Array, lambda pick, o, c, groups, rank: real(o * groups, _group_width(c, groups), *_kernel(pick, rank))
    ],
    stride: Stride = 1,
    padding: Annotated[Padding, drawn_padding] = 0,
    dilation: Dilation = 1,
    groups: Groups = 1,
    channels_last: bool = False,
    *,
    rank: int,
    each_end: bool = False,
) -> Array:
    """With `each_end`, the padding may also give the two ends of each axis, in one list or as pairs for all axes."""
    if weight.shape[1] == 0:
        raise ValueError("without input channels, frameworks choose to give no output channels either")
    images = in_groups(batched(x, rank, channels_last), 1, groups)
    filters = in_groups(weight, 0, groups)
    sides, kernel = images.shape[3:], weight.shape[2:]
    covered = reach(list(kernel), dilation, rank)
    if padding == "same":
        ends = same_margins(sides, covered, stride)
    else:
        ends = margins(padding, rank, channels_last, each_end)
    counts = window_counts(sides, ends, covered, stride)
    images = zero_padded(images, ends)
    sums = np.zeros((len(images), *filters.shape[:2], *counts), np.result_type(x, weight))
    for tap, met in taps(kernel, counts, stride, dilation):
        sums += np.einsum("ngc...,goc->ngo...", images[met], filters[tap])
    return finished(sums, bias, x.ndim, channels_last)


@specify.functional(name="conv_transpose{rank}d", each=RANKS)
def conv_transpose(
    x: Images,
    bias: Bias | None,
    weight: Annotated[
        Array, lambda pick, o, c, groups, rank: real(_group_width(c, groups) * groups, o, *_kernel(pick, rank))
    ],
    stride: Stride = 1,
    padding: Annotated[Padding, drawn_padding] = 0,
    output_padding: Annotated[PerAxis, drawn_output_padding] = 0,
    groups: Groups = 1,
    dilation: Dilation = 1,
    output_size: Annotated[list[int] | None, drawn_output_size] = None,
    channels_last: bool = False,
    *,
    rank: int,
    each_end: bool = False,
) -> Array:
    """Each element adds a scaled kernel to the result, from which the padding is then cut.

    With `each_end`, the padding may also give the two ends of each axis, in one list or as pairs for all axes.
    """
    if np.any(per_axis(output_padding, rank) >= np.maximum(stride, dilation)):
        raise ValueError("the output padding must be less than the stride or the dilation")
    if padding == "same" and np.max(stride) > 1:
        raise ValueError("with a stride, nothing defines the same size")
    images = in_groups(batched(x, rank, channels_last), 1, groups)
    filters = in_groups(weight, 0, groups)
    counts, kernel = images.shape[3:], weight.shape[2:]
    covered = reach(list(kernel), dilation, rank)
    if padding == "same":
        ends = same_margins(counts, covered, stride)
    else:
        ends = margins(padding, rank, channels_last, each_end)
    uncut = (np.array(counts) - 1) * stride + covered + output_padding
    if output_size is not None:
        uncut = np.maximum(uncut, ends.sum(0) + output_size)
    sums = np.zeros((len(images), groups, weight.shape[1], *uncut), np.result_type(x, weight))
    for tap, met in taps(kernel, counts, stride, dilation):
        sums[met] += np.einsum("ngc...,gco->ngo...", images, filters[tap])
    return finished(cropped(sums, ends[0], uncut - ends.sum(0)), bias, x.ndim, channels_last)


@specify.functional("exact", call="unfold")
def im2col(
    x: Annotated[Array, lambda pick, n, c, h, w: real(*_batch(pick, n), c, _side(h), _side(w))],
    kernel_size: BlockSize,
    dilation: BlockDilation = 1,
    padding: BlockPadding = 0,
    stride: BlockStride = 1,
    *,
    each_end: bool = False,
) -> Array:
    """With `each_end`, the padding may also be that of the top, left, bottom and right."""
    kernel, ends = per_axis(kernel_size, 2).tolist(), block_margins(padding, each_end)
    counts = window_counts(x.shape[-2:], ends, reach(kernel, dilation, 2), stride)
    image = zero_padded(x, ends)
    blocks = np.stack([image[met] for _, met in taps(kernel, counts, stride, dilation)], -3)
    return blocks.reshape((*x.shape[:-3], x.shape[-3] * kernel[0] * kernel[1], counts[0] * counts[1]))


@specify.functional()
def fold(
    x: Annotated[Array, _columns],
    output_size: Annotated[PerAxis, _folded_size],
    kernel_size: BlockSize,
    dilation: BlockDilation = 1,
    padding: BlockPadding = 0,
    stride: BlockStride = 1,
    *,
    each_end: bool = False,
) -> Array:
    """With `each_end`, the padding may also be that of the top, left, bottom and right."""
    kernel, ends = per_axis(kernel_size, 2).tolist(), block_margins(padding, each_end)
    sides = per_axis(output_size, 2)
    counts = window_counts(sides.tolist(), ends, reach(kernel, dilation, 2), stride)
    outer = (*x.shape[:-2], x.shape[-2] // (kernel[0] * kernel[1]))
    blocks = np.moveaxis(x.reshape((*outer, *kernel, *counts)), (-4, -3), (-2, -1))
    image = np.zeros((*outer, *(sides + ends.sum(0))), x.dtype)
    for tap, met in taps(kernel, counts, stride, dilation):
        image[met] += blocks[tap]
    return cropped(image, ends[0], sides)
