"""Named ways to lay a shape out in storage. A name is an order of the axes, a spacing, or both joined by `+`."""

from __future__ import annotations

import functools
import itertools
from typing import NamedTuple

CONTIGUOUS = "contiguous"
STRIDED = "strided"  # no name stands for it: its strides and offset are given as numbers
SHARED = "shared"  # beside its layout, of an operand that is a view of another's storage

# Each layout's family. A bug that shows in one member usually shows in the rest.
FAMILIES = {
    "stepped": "gapped",  # x[..., ::2], or as in stepped:5
    "padded": "gapped",  # x[..., :n], of rows that are longer by one, or as in padded:5
    "outer-stepped": "gapped",  # x[::2]
    "transposed": "permuted",
    "channels_last": "permuted",
    "reversed": "permuted",
    "permuted": "permuted",  # as in permuted:1,0,2, from the outermost axis in
    "offset": "offset",  # by 3, which also misaligns it for vector loads, or as in offset:5
    "expanded": "repeated",  # stride 0 on every axis, or as in expanded:1,2 on some
    "overlapping": "repeated",
    "unit-zero": "unit",  # axes of size 1 may carry any stride
    "unit-odd": "unit",
    "unit-one": "unit",  # as a transpose or channels_last leaves them
    "flipped": "flipped",  # a negative step on the last axis, or as in flipped:0 on another
    "conjugate": "conjugate",
    "byte-swapped": "byte-swapped",
}
NUMPY_FAMILIES = frozenset(FAMILIES.values()) - {"conjugate"}
COMBINED = ("transposed+stepped", "transposed+padded", "channels_last+padded", "transposed+unit-odd")
UNSTRIDED = ("conjugate", "byte-swapped")  # they change how the bytes are read, not where they are


class Placement(NamedTuple):
    """Where a view's elements lie in its storage."""

    strides: tuple[int, ...]  # in elements
    offset: int


def plain_name(layout: str) -> str:
    """Return a layout's name without its argument: "stepped" for "stepped:5"."""
    return layout.partition(":")[0]


def family(layout: str) -> str:
    """Return a layout's family. Of two that are joined by `+`, the last decides."""
    return FAMILIES.get(plain_name(layout.rpartition("+")[2]), CONTIGUOUS)


def families(layout: str) -> set[str]:
    return set(map(family, layout.split("+")))


@functools.lru_cache(maxsize=4096)
def families_of(shape: tuple[int, ...], placement: Placement) -> set[str]:
    """Return the families of a view that is given by its strides, and not by a name."""
    moving = [(abs(stride), size) for size, stride in zip(shape, placement.strides) if size > 1]
    found = {"permuted"} if moving != sorted(moving, reverse=True) else set()
    extent = 1
    for stride, size in sorted(moving):
        if stride < extent:
            found.add("repeated")
        elif stride > extent:
            found.add("gapped")
        extent += stride * (size - 1)
    if lowest(shape, placement):
        found.add("offset")
    if min(placement.strides, default=0) < 0:
        found.add("flipped")
    return found or {"unit"}


def lowest(shape: tuple[int, ...], placement: Placement) -> int:
    """Return the first place in its storage that a view uses."""
    return placement.offset + sum(min(stride, 0) * max(size - 1, 0) for size, stride in zip(shape, placement.strides))


@functools.lru_cache(maxsize=4096)
def place(layout: str, shape: tuple[int, ...]) -> Placement | None:
    """Return the placement of a shape in a layout, or None where that is no different from the contiguous one."""
    placement = _place(layout, shape)
    if layout in UNSTRIDED:
        return placement
    if family(layout) == "unit":
        return placement if 1 in _moved(shape, placement) else None
    return placement if placement.offset or set(_moved(shape, placement)) - {1} else None


def packed(shape: tuple[int, ...]) -> Placement:
    """Return the contiguous placement of a shape."""
    return _place(CONTIGUOUS, shape)


def is_plain(shape: tuple[int, ...], placement: Placement) -> bool:
    """Whether a placement is exactly the contiguous one."""
    return not (placement.offset or _moved(shape, placement))


def _moved(shape: tuple[int, ...], placement: Placement) -> list[int]:
    """Return the sizes of the axes whose strides are not the contiguous ones."""
    return [size for size, a, b in zip(shape, placement.strides, packed(shape).strides) if a != b]


def _place(layout: str, shape: tuple[int, ...]) -> Placement:
    rank = len(shape)
    spacing, _, argument = layout.rpartition("+")[2].partition(":")
    strides, step = [0] * rank, 1
    for depth, axis in enumerate(reversed(_order(layout.partition("+")[0], rank))):
        if (spacing, depth) in (("stepped", 0), ("outer-stepped", rank - 1)):
            step *= int(argument or 2)
        strides[axis] = step
        padding = int(argument or 1) if (spacing, depth) == ("padded", 0) else 0
        step *= max(shape[axis], 1) + padding
    offset = int(argument or 3) if spacing == "offset" else 0
    for axis, size in enumerate(shape):
        if spacing == "expanded" and (not argument or str(axis) in argument.split(",")):
            strides[axis] = 0
        elif spacing == "overlapping":
            strides[axis] = 1
        elif spacing in ("unit-zero", "unit-odd", "unit-one") and size == 1:
            strides[axis] = {"unit-zero": 0, "unit-one": 1}.get(spacing, 2 * step + 1)
        elif spacing == "flipped" and axis == int(argument or rank - 1) and size > 1:
            offset = strides[axis] * (size - 1)
            strides[axis] = -strides[axis]
    return Placement(tuple(strides), offset)


def _order(name: str, rank: int) -> list[int]:
    """Return the axes in the order that a layout stores them, from the outermost in."""
    axes = list(range(rank))
    if name == "transposed":
        return axes[:-2] + axes[-2:][::-1]
    if name == "channels_last":
        return axes[:1] + axes[2:] + axes[1:2]
    if name == "reversed":
        return axes[::-1]
    if name.startswith("permuted:"):
        order = [int(axis) for axis in name.partition(":")[2].split(",")]
        return order if len(order) == rank else axes
    return axes


@functools.lru_cache(maxsize=4096)
def names(shape: tuple[int, ...] | None, offered: frozenset[str]) -> tuple[str, ...]:
    """Return the distinct layouts of a shape, simplest first. A result's shape is None, being unknown till the call."""
    candidates = [name for name in (*FAMILIES, *COMBINED) if name != "permuted"]
    rank = 3 if shape is None else len(shape)
    candidates += [f"expanded:{axis}" for axis in range(rank)] + ["flipped:0"]
    _unmoved, *orders = itertools.permutations(range(min(rank, 4)))
    candidates += ["permuted:" + ",".join(map(str, order)) for order in orders]
    candidates = [name for name in candidates if family(name) in offered]
    if shape is None:
        return (CONTIGUOUS, *candidates)
    distinct: dict[object, str] = {}
    for name in candidates:
        if place(name, shape) and (name != "channels_last" or rank > 2):
            distinct.setdefault(name if name in (*UNSTRIDED, "channels_last") else place(name, shape), name)
    return (CONTIGUOUS, *distinct.values())
