"""The sorting of calls into kinds. It runs for every call of the program, so it is kept cheap."""

from __future__ import annotations

import functools
from typing import Any, Hashable, Sequence

import numpy as np

from ....frameworks.hooks import Hooks
from ..call_writer import LONGEST_OPTION, MOST_ITEMS


class Kinds:
    """The maker of keys that are equal for arguments which are likely to reach the same kernel in the same way."""

    def __init__(self, hooks: Hooks) -> None:
        self._hooks = hooks

    def of(self, values: Sequence[Any], arrays: list[Any]) -> Hashable:
        """Return the key of some arguments, and add the tensors and arrays among them to `arrays`."""
        hooks, parts = self._hooks, []
        for value in values:
            kind = type(value)
            part: Any = kind
            if isinstance(value, hooks.tensor_class):
                arrays.append(value)
                facts = hooks.facts(value)
                part = facts and (facts[3:], _geometry(*facts[:3]))
            elif kind is int:
                part = value if -5 < value < 5 else (kind, value > 0, value.bit_length() // 2)
            elif kind is float:  # a learning rate is another at each step
                part = (kind, value > 0, value == 0, value == 1, value.is_integer(), abs(value) < 6e4)
            elif kind is bool or value is None or (kind is str and len(value) < LONGEST_OPTION):
                part = kind, value
            elif isinstance(value, (tuple, list)):
                part = self.of(value[:MOST_ITEMS], arrays)
            elif kind is slice:
                part = kind, bool(value.start), value.stop is None, self.of([value.step], [])
            elif isinstance(value, np.ndarray):
                arrays.append(value)
                strides = tuple(stride // max(1, value.itemsize) for stride in value.strides)
                part = value.dtype.str, _geometry(value.shape, strides, False)
            elif kind in hooks.option_classes:
                part = str(value)
            parts.append(part)
        return tuple(parts)

    def layout(self, tensor: Any) -> Hashable:
        """Return the key of a tensor's layout alone, or None if it is no plain tensor."""
        facts = self._hooks.facts(tensor)
        return facts and _geometry(*facts[:3])[1]


@functools.lru_cache(maxsize=8192)
def _geometry(shape: tuple[int, ...], strides: tuple[int, ...], offset: bool) -> tuple[Hashable, Hashable]:
    """Return the keys of a shape and of a layout.

    The first has the magnitude of each size. The second says, from the innermost axis out, how each stride stands to
    the extent of the axis within it.
    """
    sizes = tuple(size if size < 2 else 2 + size.bit_length() // 3 for size in shape)
    steps, extent = [], 1
    for stride, size, axis in sorted(zip(map(abs, strides), shape, range(len(shape)))):
        steps.append((axis, stride == 0, strides[axis] < 0, (stride > extent) - (stride < extent)))
        extent = stride * size or extent
    return sizes, (tuple(steps), offset)
