"""Pooling and unpooling, over one, two or three spatial axes.

In ceil mode the last window of an axis may reach past the padding. `trims` says that it is then cut off there, and that
it is dropped if it would start after the input. Without `trims`, a call whose answer depends on either is undefined.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from tensorcase.operators.choices import MOST_ELEMENTS
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, Impossible, positive, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

RANKS = {"rank": (2, 1, 3)}
PerAxis = int | Sequence[int]
Sides = str | PerAxis  # 'valid', 'same', one width, one for each axis, or one for each side of each axis
Wanted = int | Sequence[int | None]  # None keeps an axis's size


def input_shape(pick: Pick, n: int, w: int, h: int, c: int, rank: int, channels_last: bool = False) -> list[int]:
    """Return the shape of an input, which may be unbatched if its channels come first."""
    space = [pick(3, 1, 2, 4, 0), h, w] if rank == 3 else [h, w][-rank:]
    if channels_last:
        return [n, *space, c]
    return [n, c, *space] if pick("batched", "unbatched") == "batched" else [c, *space]


def lp_input(pick: Pick, n: int, w: int, h: int, c: int, rank: int, channels_last: bool, norm_type: float) -> Declared:
    """Return an input to which the power and its root apply. Only a square makes that so for negative numbers."""
    values = real if norm_type == 2 else positive
    return values(*input_shape(pick, n, w, h, c, rank, channels_last))


def limit_result(planes: int, space: Sequence[int]) -> None:
    """Raise Impossible if a result with so many planes of these sizes would be very large."""
    if planes * math.prod(space) > 4 * MOST_ELEMENTS:
        raise Impossible


def adaptive_size(pick: Pick, n: int, c: int, rank: int) -> Wanted:
    """Return an adaptive pool's `output_size`, which may exceed the input's size."""
    partly_kept = [[None, 2, None][:rank]] if rank > 1 else []
    chosen: Wanted = pick(2, 1, 3, 7, [1, 3, 2][-rank:], *partly_kept, 0)
    limit_result(n * c, [size or 1 for size in per_axis(chosen, rank)])
    return chosen


def unpool_size(
    pick: Pick, x: Declared, kernel_size: PerAxis, stride: PerAxis | None, padding: PerAxis, rank: int
) -> list[int] | None:
    """Return an `output_size` for unpooling. It must be less than a stride away from the default."""
    way = pick("default", "largest", "smallest", "largest, as a whole shape")
    if way == "default":
        return None
    is_whole = way.endswith("shape")
    if is_whole and len(x.shape) < rank + 2:
        raise Impossible
    sign = -1 if way == "smallest" else 1
    usual = unpooled_space(x.shape[-rank:], kernel_size, stride, padding)
    space = [size + sign * (step - 1) for size, step in zip(usual, per_axis(stride or kernel_size, rank), strict=True)]
    return [*x.shape[:-rank], *space] if is_whole else space


def unpool_indices(
    x: Declared, kernel_size: PerAxis, stride: PerAxis | None, padding: PerAxis, output_size: list[int], rank: int
) -> Declared:
    """Return indices into each plane of the result. None is repeated, since which value then stays is undefined."""
    space = output_size[-rank:] if output_size else unpooled_space(x.shape[-rank:], kernel_size, stride, padding)
    planes, count, room = math.prod(x.shape[:-rank]), math.prod(x.shape[-rank:]), math.prod(space)
    if min(space) < 0 or room < count:
        raise Impossible
    limit_result(planes, space)
    order = f"np.argsort(U.reshape({planes}, {count})).reshape(U.shape)"
    return tensor(f"{room - 1} - {room // max(count, 1)} * {order}", *x.shape, dtypes=["int64", "int32"])


Input = Annotated[
    Array, lambda pick, n, w, h, c, rank, channels_last: real(*input_shape(pick, n, w, h, c, rank, channels_last))
]
ChannelsFirst = Annotated[Array, lambda pick, n, w, h, c, rank: real(*input_shape(pick, n, w, h, c, rank))]
Kernel = Annotated[PerAxis, lambda pick, rank: pick(2, 1, 3, [1, 3, 2][-rank:])]
Stride = Annotated[PerAxis | None, lambda pick, rank: pick(None, 1, 2, 3, [2, 1, 4][-rank:])]
Padding = Annotated[Sides, lambda pick, rank: pick(0, 1, [0, 1, 0][-rank:], [0, 1] * rank, "same", "valid")]
OutputSize = Annotated[Wanted, adaptive_size]


def per_axis(value: Any, rank: int) -> list[Any]:
    """Return an option as a list with an item for each spatial axis."""
    return [value] * rank if isinstance(value, int) else list(value)


def padding_of(padding: Sides, rank: int, axis: int, size: int, span: int, step: int) -> tuple[int, int]:
    """Return the padding before and after one axis. 'same' makes room for ceil(size / step) windows."""
    if padding == "valid":
        return 0, 0
    if padding == "same":
        total = max((math.ceil(size / step) - 1) * step + span - size, 0)
        return total // 2, total - total // 2
    widths = per_axis(padding, rank)
    if len(widths) == rank:
        return widths[axis], widths[axis]
    return widths[2 * axis], widths[2 * axis + 1]


def sliding_taps(
    space: Sequence[int],
    kernel_size: PerAxis,
    stride: PerAxis | None,
    padding: Sides,
    dilation: PerAxis,
    ceil_mode: bool,
    trims: bool,
) -> tuple[list[Array], list[int]]:
    """Return, for each axis, the coordinates that each window reads, as a row, and where the padding ends."""
    rank, taps, ends = len(space), [], []
    for axis, size in enumerate(space):
        length, step, gap = (per_axis(each, rank)[axis] for each in (kernel_size, stride or kernel_size, dilation))
        span = (length - 1) * gap + 1
        before, after = padding_of(padding, rank, axis, size, span, step)
        rounded = math.ceil if ceil_mode else math.floor
        starts = step * np.arange(rounded((before + size + after - span) / step) + 1) - before
        if trims and ceil_mode:
            starts = starts[starts < size]
        taps.append(starts[:, None] + gap * np.arange(length))
        ends.append(size + after)
    return taps, ends


def adaptive_taps(space: Sequence[int], output_size: Wanted) -> list[Array]:
    """Return, for each axis, the coordinates that each window reads, as a row. A short row is filled with -1."""
    taps = []
    for axis, size in enumerate(space):
        wanted = per_axis(output_size, len(space))[axis]
        count = size if wanted is None else wanted
        if not count:
            raise ValueError("there is no window")
        numbers = np.arange(count)[:, None]
        starts, stops = numbers * size // count, ((numbers + 1) * size + count - 1) // count
        rows = starts + np.arange((stops - starts).max())
        taps.append(np.where(rows < stops, rows, -1))
    return taps


def windows(x: Array, taps: Sequence[Array], fill: float) -> tuple[Array, Array]:
    """Return each window's values along a new last axis, and their flat indices in a plane of `x`.

    Outside the input the value is `fill`, and the index is -1.
    """
    rank = len(taps)
    space = x.shape[-rank:]
    indices, inside = np.array(0), np.array(True)
    for axis, rows in enumerate(taps):
        shape = [1] * (2 * rank)
        shape[axis], shape[rank + axis] = rows.shape
        coordinates = rows.reshape(shape)
        indices = indices * space[axis] + coordinates
        inside = inside & (coordinates >= 0) & (coordinates < space[axis])
    if not inside.size or not inside.any(tuple(range(rank, 2 * rank))).all():
        raise ValueError("there is no window, or one holds nothing of the input")
    indices = np.where(inside, indices, -1).reshape((*inside.shape[:rank], -1))
    planes = x.reshape((*x.shape[:-rank], int(np.prod(space))))
    return np.where(indices >= 0, planes[..., indices], fill), indices


def maxima(x: Array, taps: Sequence[Array]) -> tuple[Array, Array]:
    """Return each window's largest value, and its flat index in a plane of `x`."""
    values, indices = windows(x, taps, -np.inf)
    best = values.argmax(-1)[..., None]
    return values.max(-1), np.take_along_axis(np.broadcast_to(indices, values.shape), best, -1)[..., 0]


def padded_counts(taps: Sequence[Array], ends: Sequence[int], trims: bool) -> Array:
    """Return the number of elements in each window, with those of the padding."""
    counts = np.array(1)
    for axis, rows in enumerate(taps):
        within = rows < ends[axis]
        if not trims and not within.all():
            raise ValueError("a window reaches past the padding, so its divisor is undefined")
        counts = np.multiply.outer(counts, within.sum(-1))
    return counts


def unpooled_space(space: Sequence[int], kernel_size: PerAxis, stride: PerAxis | None, padding: PerAxis) -> list[int]:
    """Return the smallest spatial sizes that pooling turns into these."""
    lengths, steps, widths = (per_axis(each, len(space)) for each in (kernel_size, stride or kernel_size, padding))
    return [(size - 1) * steps[axis] + lengths[axis] - 2 * widths[axis] for axis, size in enumerate(space)]


def to_channels_first(x: Array, channels_last: bool) -> Array:
    """Return an input with its spatial axes last."""
    return np.moveaxis(x, -1, 1) if channels_last else x


def from_channels_first(result: Array, channels_last: bool) -> Array:
    """Return a result with its channels where the input had them."""
    return np.moveaxis(result, 1, -1) if channels_last else result


@specify.functional("truncates averages finite non-finite", name="avg_pool{rank}d", each=RANKS)
def avg_pool(
    x: Input,
    kernel_size: Kernel,
    stride: Stride = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: Annotated[int | None, one_of(5)] = None,
    channels_last: bool = False,
    *,
    rank: int = 2,
    trims: bool = False,
) -> Array:
    """With `trims`, a window ends with the padding, and one that would start after the input is dropped."""
    x = to_channels_first(x, channels_last)
    taps, ends = sliding_taps(x.shape[-rank:], kernel_size, stride, padding, 1, ceil_mode, trims)
    values, indices = windows(x, taps, 0)
    if divisor_override:
        return from_channels_first(values.sum(-1) / divisor_override, channels_last)
    counts = padded_counts(taps, ends, trims) if count_include_pad else (indices >= 0).sum(-1)
    return from_channels_first(values.sum(-1) / counts, channels_last)


@specify.functional("selects non-finite", name="max_pool{rank}d", each=RANKS, indices=[1])
def max_pool(
    x: Input,
    kernel_size: Kernel,
    stride: Stride = None,
    padding: Padding = 0,
    dilation: Annotated[PerAxis, lambda pick, rank: pick(1, 2, [2, 1, 3][-rank:])] = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
    channels_last: bool = False,
    *,
    rank: int = 2,
    trims: bool = False,
) -> Array | tuple[Array, Array]:
    """With `trims`, a window that would start after the input is dropped."""
    x = to_channels_first(x, channels_last)
    taps, _ = sliding_taps(x.shape[-rank:], kernel_size, stride, padding, dilation, ceil_mode, trims)
    values, indices = (from_channels_first(each, channels_last) for each in maxima(x, taps))
    return (values, indices) if return_indices else values


@specify.functional("truncates averages finite non-finite", name="adaptive_avg_pool{rank}d", each=RANKS)
def adaptive_avg_pool(x: Input, output_size: OutputSize, channels_last: bool = False, *, rank: int = 2) -> Array:
    x = to_channels_first(x, channels_last)
    values, indices = windows(x, adaptive_taps(x.shape[-rank:], output_size), 0)
    return from_channels_first(values.sum(-1) / (indices >= 0).sum(-1), channels_last)


@specify.functional("selects non-finite", name="adaptive_max_pool{rank}d", each=RANKS, indices=[1])
def adaptive_max_pool(
    x: ChannelsFirst, output_size: OutputSize, return_indices: bool = False, *, rank: int = 2
) -> Array | tuple[Array, Array]:
    values, indices = maxima(x, adaptive_taps(x.shape[-rank:], output_size))
    return (values, indices) if return_indices else values


@specify.functional("exact", name="max_unpool{rank}d", each=RANKS)
def max_unpool(
    x: ChannelsFirst,
    i: Annotated[Array, unpool_indices],
    kernel_size: Kernel,
    stride: Stride = None,
    padding: Annotated[PerAxis, lambda pick, rank: pick(0, 1, [0, 1, 0][-rank:])] = 0,
    output_size: Annotated[list[int] | None, unpool_size] = None,
    *,
    rank: int = 2,
) -> Array:
    outer, space = x.shape[:-rank], x.shape[-rank:]
    if 0 in space:
        raise ValueError("no pooling gives an empty plane")
    unpooled = output_size[-rank:] if output_size else unpooled_space(space, kernel_size, stride, padding)
    flat = (*outer, int(np.prod(space)))
    result = np.zeros((*outer, int(np.prod(unpooled))), x.dtype)
    np.put_along_axis(result, i.reshape(flat), x.reshape(flat), -1)
    return result.reshape((*outer, *unpooled))


# An infinite norm selects one element of each window.
@specify.functional("truncates compound selects", name="lp_pool{rank}d", each=RANKS)
def lp_pool(
    x: Annotated[Array, lp_input],
    norm_type: Annotated[float, one_of(2.0, 1.0, 3.0, 1.5, math.inf, -math.inf)],
    kernel_size: Kernel,
    stride: Stride = None,
    padding: Padding = 0,
    ceil_mode: bool = False,
    channels_last: bool = False,
    *,
    rank: int = 2,
    trims: bool = False,
) -> Array:
    """With `trims`, a window that would start after the input is dropped."""
    if np.iscomplexobj(x) and np.isinf(norm_type):
        raise ValueError("complex numbers have no largest")
    if norm_type != 2 and (x.real < 0).any():
        raise ValueError("only the square is defined alike everywhere for negative numbers")
    x = to_channels_first(x, channels_last)
    taps, _ = sliding_taps(x.shape[-rank:], kernel_size, stride, padding, 1, ceil_mode, trims)
    values, _ = windows(x, taps, 0 if norm_type > 0 else np.inf)
    if math.isinf(norm_type):
        return from_channels_first(values.max(-1) if norm_type > 0 else values.min(-1), channels_last)
    return from_channels_first((values**norm_type).sum(-1) ** (1 / norm_type), channels_last)
