"""The layout of a recorded array, as a program can have it at any size."""

from __future__ import annotations

from typing import Sequence

from . import layouts, views
from .layouts import CONTIGUOUS, Placement
from .recorded_call import RecordedArray

OFFSET = 3  # elements, for an array that starts anywhere inside its storage
SPARSEST = 4  # places of storage for each element, up to which an array keeps its very strides


def placement_like(array: RecordedArray, shape: Sequence[int]) -> Placement:
    """Strides of the array's kind for another shape: the same order of axes, zeros, signs, gaps and overlaps."""
    real = array.strides or ()
    strides = [0] * len(shape)
    real_extent = extent = 1  # of the axes so far, from the innermost out
    for axis in sorted(range(len(shape)), key=lambda each: (abs(real[each]), array.shape[each])):
        step = abs(real[axis])
        if step:
            new_step = 2 * extent if step > real_extent else max(1, extent * step // real_extent)
            strides[axis] = new_step if real[axis] > 0 else -new_step
            real_extent = step * max(1, array.shape[axis])
            extent = new_step * max(1, shape[axis])
    return Placement(tuple(strides), -layouts.lowest(tuple(shape), Placement(tuple(strides), 0)))


def kept_placement(array: RecordedArray, shape: tuple[int, ...]) -> Placement | None:
    """Return the strides and offset that a program keeps of an array at this shape, or None if they are plain.

    At its own shape they are its very strides, unless it lies thinly in its storage.
    """
    if not array.strides or 0 in shape:
        return None
    inside = OFFSET if array.offset else 0
    strides, offset = placement_like(array, shape)
    similar = Placement(strides, offset + inside)
    if layouts.is_plain(shape, similar):
        return None
    if shape != tuple(array.shape):
        return similar
    strides = tuple(array.strides)
    exact = Placement(strides, inside - layouts.lowest(shape, Placement(strides, 0)))
    return exact if views.flat_size(shape, exact) <= SPARSEST * views.count(shape) + 4096 else similar


def has_own_layout(array: RecordedArray) -> bool:
    """Whether an operand differs from its contiguous copy, if only in the stride of an axis of size 1."""
    return array.strided or kept_placement(array, tuple(array.shape)) is not None


def name_of(gradient: RecordedArray) -> str:
    """The named layout that is nearest to a gradient's. It must have a name, since the result decides its shape."""
    shape = tuple(gradient.shape)
    strides = gradient.strides
    if not (strides and gradient.strided):
        return CONTIGUOUS
    repeated = [axis for axis, size in enumerate(shape) if size > 1 and not strides[axis]]
    if repeated:
        is_whole = len(repeated) == sum(size > 1 for size in shape)
        return "expanded" if is_whole else f"expanded:{_listed(repeated)}"
    placement = placement_like(gradient, shape)
    families = layouts.families_of(shape, placement)
    for name in layouts.names(shape, frozenset(families))[1:]:
        if layouts.place(name, shape) == placement:
            return name
    parts = []
    if "permuted" in families:
        order = sorted(range(len(shape)), key=lambda axis: (-abs(strides[axis]), shape[axis] == 1))
        parts.append("channels_last" if order == [0, *range(2, len(shape)), 1] else f"permuted:{_listed(order)}")
    if "gapped" in families:
        inner = min((abs(stride) for stride, size in zip(strides, shape) if size > 1), default=1)
        parts.append("stepped" if inner > 1 else "padded")
    return "+".join(parts) or CONTIGUOUS


def _listed(axes: Sequence[int]) -> str:
    return ",".join(map(str, axes))
