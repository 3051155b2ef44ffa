"""How a person would make a view: by slicing a larger array, permuting it and expanding it."""

from __future__ import annotations

import functools
from typing import NamedTuple

from . import layouts
from .layouts import Placement

MARGIN = 2


class View(NamedTuple):
    """The steps that make a view, of which the empty ones are left out.

    They are `base[skip:].reshape(dims)[slices].permute(order)[new_axes].expand(shape)`.
    """

    base: tuple[int, ...]
    skip: int
    dims: tuple[int, ...]
    slices: str
    order: tuple[int, ...]
    new_axes: str
    expands: bool


def count(shape: tuple[int, ...]) -> int:
    """Return the number of elements in a shape."""
    return functools.reduce(int.__mul__, shape, 1)


def flat_size(shape: tuple[int, ...], placement: Placement) -> int:
    """Return a length of storage at which a kernel that ignores the strides meets markers, and not the heap."""
    extent = 1 + sum(max(stride, 0) * max(size - 1, 0) for size, stride in zip(shape, placement.strides))
    return placement.offset + max(extent, count(shape)) + MARGIN


@functools.lru_cache(maxsize=4096)
def plan(shape: tuple[int, ...], placement: Placement) -> View | None:
    """Return the steps that make a view, or None where only `as_strided` gives it.

    As with `flat_size`, the base has room for a kernel that ignores the strides.
    """
    strides, skip = placement.strides, layouts.lowest(shape, placement)
    moving = [axis for axis, stride in enumerate(strides) if stride]
    if 0 in shape:
        return None
    if not moving:
        base = (skip + count(shape),)
        return View(base, skip=0, dims=(), slices=str(skip), order=(), new_axes="", expands=bool(shape))
    inward = sorted(moving, key=lambda axis: (-abs(strides[axis]), shape[axis] == 1, axis))
    dims, slices = [], []
    for depth, axis in enumerate(inward):
        unit = abs(strides[axis]) if axis != inward[-1] else 1
        step = strides[axis] // unit
        span = (shape[axis] - 1) * abs(step) + 1
        if depth:
            length, rest = divmod(abs(strides[inward[depth - 1]]), unit)
            if rest or length < span:
                return None
        else:
            length = max(span, -(-(count(shape) + placement.offset - skip) // unit))
        dims.append(length)
        slices.append(_slice(length, span, step))
    order = tuple(map(inward.index, moving))
    new_axes = [":" if stride else "None" for stride in strides[moving[0] :]]
    return View(
        base=(skip + count(tuple(dims)),) if skip else tuple(dims),
        skip=skip,
        dims=tuple(dims) if skip and len(dims) > 1 else (),
        slices=_index(slices),
        order=order if list(order) != sorted(order) else (),
        new_axes=_index(new_axes),
        expands=len(moving) < len(shape),
    )


def room(shape: tuple[int, ...], placement: Placement) -> int:
    """Return the length of the shortest storage that this view can be written from."""
    view = plan(shape, placement)
    return count(view.base) if view else flat_size(shape, placement)


def within(view: View, base: str, shape: tuple[int, ...]) -> tuple[str, View]:
    """Take the same view of a base with another shape. Returns source for the part needed, and the steps from it."""
    if shape == view.base:
        return base, view
    end = count(view.base) if count(view.base) < count(shape) and not view.slices.isdigit() else ""
    source = base if len(shape) == 1 else f"{base}.flatten()"
    if view.skip or end:
        source += f"[{view.skip or ''}:{end}]"
    return source, view._replace(skip=0, dims=view.base if len(view.base) > 1 else view.dims)


def _slice(length: int, span: int, step: int) -> str:
    """Return source for the slice that steps through `span` elements of an axis of this length."""
    if step < 0:
        return f"{span - 1 if span < length else ''}::{step}"
    stop = span if span + step <= length else ""
    return f":{stop}:{step}" if step > 1 else f":{stop}"


def _index(parts: list[str]) -> str:
    """Return source for an index with these parts, as short as it can be written."""
    if len(parts) > 2 and set(parts[:-1]) == {":"} and parts[-1] != ":":
        return f"..., {parts[-1]}"
    while parts and parts[-1] == ":":
        parts.pop()
    return ", ".join(parts)
