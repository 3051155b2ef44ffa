# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# op = "lp_pool3d"
# workaround = "Leave out ceil_mode."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""lp_pool3d, when ceil_mode is True: result holds 5.33854, but should hold 3.77492 by its NumPy reference (off by
41%).
"""

import math

import numpy as np
import torch
import torch.nn.functional as F


def to_channels_first(x, channels_last):
    """Return an input with its spatial axes last."""
    return np.moveaxis(x, -1, 1) if channels_last else x


def per_axis(value, rank):
    """Return an option as a list with an item for each spatial axis."""
    return [value] * rank if isinstance(value, int) else list(value)


def padding_of(padding, rank, axis, size, span, step):
    """Return the padding before and after one axis. 'same' makes room for ceil(size / step) windows."""
    if padding == 'valid':
        return (0, 0)
    if padding == 'same':
        total = max((math.ceil(size / step) - 1) * step + span - size, 0)
        return (total // 2, total - total // 2)
    widths = per_axis(padding, rank)
    if len(widths) == rank:
        return (widths[axis], widths[axis])
    return (widths[2 * axis], widths[2 * axis + 1])


def sliding_taps(space, kernel_size, stride, padding, dilation, ceil_mode, trims):
    """Return, for each axis, the coordinates that each window reads, as a row, and where the padding ends."""
    rank, taps, ends = (len(space), [], [])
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
    return (taps, ends)


def windows(x, taps, fill):
    """Return each window's values along a new last axis, and their flat indices in a plane of `x`.

    Outside the input the value is `fill`, and the index is -1.
    """
    rank = len(taps)
    space = x.shape[-rank:]
    indices, inside = (np.array(0), np.array(True))
    for axis, rows in enumerate(taps):
        shape = [1] * (2 * rank)
        shape[axis], shape[rank + axis] = rows.shape
        coordinates = rows.reshape(shape)
        indices = indices * space[axis] + coordinates
        inside = inside & (coordinates >= 0) & (coordinates < space[axis])
    if not inside.size or not inside.any(tuple(range(rank, 2 * rank))).all():
        raise ValueError('there is no window, or one holds nothing of the input')
    indices = np.where(inside, indices, -1).reshape((*inside.shape[:rank], -1))
    planes = x.reshape((*x.shape[:-rank], int(np.prod(space))))
    return (np.where(indices >= 0, planes[..., indices], fill), indices)


def from_channels_first(result, channels_last):
    """Return a result with its channels where the input had them."""
    return np.moveaxis(result, 1, -1) if channels_last else result


def reference(x, norm_type, kernel_size, stride=None, padding=0, ceil_mode=False, channels_last=False, *, rank=2, trims=False):
    """With `trims`, a window that would start after the input is dropped."""
    if norm_type != 2 and (x.real < 0).any():
        raise ValueError('only the square is defined alike everywhere for negative numbers')
    x = to_channels_first(x, channels_last)
    taps, _ = sliding_taps(x.shape[-rank:], kernel_size, stride, padding, 1, ceil_mode, trims)
    values, _ = windows(x, taps, 0 if norm_type > 0 else np.inf)
    if math.isinf(norm_type):
        return from_channels_first(values.max(-1) if norm_type > 0 else values.min(-1), channels_last)
    return from_channels_first((values ** norm_type).sum(-1) ** (1 / norm_type), channels_last)


def trigger(device):
    x = torch.tensor([[[[[-3.75, 1.75], [1.25, 2.75]], [[-1.75, 3.75], [3.25, -3.25]], [[0.25, -2.25], [-2.75, -1.25]]]]])
    norm_type = 2.0
    kernel_size = 2
    ceil_mode = True
    result = F.lp_pool3d(x, norm_type, kernel_size, ceil_mode=ceil_mode)
    np.testing.assert_allclose(result.tolist(), [[[[[8.031189]], [[3.7749171]]]]], rtol=8.8e-06, atol=0)  # by its NumPy reference


def control(device):
    x = torch.tensor([[[[[-3.75, 1.75], [1.25, 2.75]], [[-1.75, 3.75], [3.25, -3.25]], [[0.25, -2.25], [-2.75, -1.25]]]]])
    norm_type = 2.0
    kernel_size = 2
    result = F.lp_pool3d(x, norm_type, kernel_size)
    np.testing.assert_allclose(result.tolist(), [[[[[8.031189]]]]], rtol=8.8e-06, atol=7.1e-05)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
