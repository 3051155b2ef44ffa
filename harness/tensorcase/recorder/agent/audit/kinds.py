"""Kinds of call, and the sorting of calls into them. That runs for every call of the program, so it is kept cheap."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, field
from typing import Any, Hashable, Sequence

import numpy as np

from ....frameworks.hooks import Hooks
from ..call_writer import LONGEST_OPTION, MOST_ITEMS

RARER = 8  # times as many calls of a kind pass before each further sample
LARGER, SMALLER = 3, 64  # times the values that have been sampled, beyond which a kind is sampled again
MOST_OPTIONS = 8  # sets of numbers among its arguments, for each of which it is


@dataclass
class CallKind:
    """What has been seen of one kind of call in this process, and when it is to be sampled next."""

    id: str = ""  # empty until a call of it has returned
    calls: int = 0
    counted: int = 0  # the calls that the journal has been told of
    computes: bool = True
    is_idle: bool = False  # nothing more is to be learnt from its calls
    is_sampled: bool = True  # its tensors are such that it can be
    writes: bool = False  # to its first operand
    is_wary: bool = False  # it may write to an operand, so those are looked at before the call
    has_poles: bool = False  # its backward is watched for a NaN or an infinity
    inexact: list[int] | None = None  # the numbers of its results that can hold one
    is_derived: bool = False  # its backward has been recorded, to be differentiated in turn
    draws: bool = False  # random numbers
    may_be_infinite: bool = False  # it has given an infinity that was meant
    due_at: int = 0  # the number of the call that is sampled next
    samples: int = 0
    open_samples: int = 0  # that await their backward pass
    options: set[Hashable] = field(default_factory=set)
    least: float = math.inf  # the least and the greatest size of the values that have been sampled
    greatest: float = 0.0
    told: set[Hashable] = field(default_factory=set)  # its places, and the layouts of its gradients at each
    gradients: set[tuple[int, Hashable]] = field(default_factory=set)  # each result, with a layout that it has had

    def is_due(self, numbers: Sequence[float]) -> bool:
        """Whether this call's turn has come, or it has numbers among its arguments that no sample had."""
        return self.calls >= self.due_at or (len(self.options) < MOST_OPTIONS and tuple(numbers) not in self.options)

    def is_new_size(self, size: float) -> bool:
        """Whether values of this size lie outside the range of those that have been sampled."""
        return LARGER * self.greatest < size < math.inf or 0 < size < self.least / SMALLER

    def note_sample(self, numbers: Sequence[float]) -> None:
        self.samples += 1
        self.due_at = RARER * self.calls
        self.options.add(tuple(numbers))

    def note_size(self, size: float) -> None:
        """Note the size of a sample's values."""
        if 0 < size < math.inf:
            self.least, self.greatest = min(self.least, size), max(self.greatest, size)


class Kinds:
    """The maker of keys that are equal for arguments which are likely to reach the same kernel in the same way."""

    def __init__(self, hooks: Hooks) -> None:
        self._hooks = hooks

    def of(self, values: Sequence[Any], arrays: list[Any], numbers: list[float]) -> Hashable:
        """Return the key of some arguments. Their tensors and arrays go into `arrays`, and the rest into `numbers`."""
        hooks, parts = self._hooks, []
        for value in values:
            kind = type(value)
            part: Any = kind
            if isinstance(value, hooks.tensor_class):
                arrays.append(value)
                facts = hooks.facts(value)
                part = (facts[3:], _geometry(*facts[:3])) if facts else (kind, getattr(value, "layout", None))
            elif kind is int:
                numbers.append(value)
                part = value if -5 < value < 5 else (kind, value > 0, value.bit_length() // 2)
            elif kind is float:  # a learning rate is another at each step
                numbers.append(value)
                part = (kind, value > 0, value == 0, value == 1, value.is_integer(), abs(value) < 6e4)
            elif kind is bool or value is None or (kind is str and len(value) < LONGEST_OPTION):
                part = kind, value
            elif isinstance(value, (tuple, list)):
                part = self.of(value[:MOST_ITEMS], arrays, numbers)
                if len(value) > MOST_ITEMS:
                    arrays.extend(each for each in value[MOST_ITEMS:] if isinstance(each, hooks.tensor_class))
            elif kind is slice:
                part = kind, bool(value.start), value.stop is None, self.of([value.step], [], [])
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
