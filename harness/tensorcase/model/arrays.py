"""The NumPy helpers that operands are made with. A finding's script gets a copy of each one that it uses."""

from __future__ import annotations

from typing import Any

import numpy as np


def spread(shape: Any, seed: int) -> Any:
    """Distinct numbers between 0 and 1, shuffled."""
    index = np.arange(int(np.prod(shape)))
    slots = max(16, 1 << (index.size - 1).bit_length())
    order = (2 * index**2 + (2 * seed + 1) * index + seed) * (int(slots * 0.618) | 1) % slots
    return ((order + (4, 2, 6, 1, 3, 5, 7)[seed % 7] / 8) / slots).reshape(shape)


def to_bfloat16(values: Any) -> Any:
    """float32 numbers that bfloat16 holds exactly."""
    return np.array(np.array(values, "float32").view("uint32") & 0xFFFF0000, "uint32").view("float32")


def positions(shape: Any, strides: Any, offset: int) -> Any:
    """Where in its storage each element of a view is."""
    return offset + np.asarray(sum(index * stride for index, stride in zip(np.indices(shape), strides)), "int64")


def laid_out(values: Any, strides: Any, offset: int, size: int, marker: int) -> Any:
    """Storage with the values at these strides, and the marker everywhere else."""
    storage = np.full(size, marker, values.dtype)
    storage[positions(values.shape, strides, offset)] = values
    return storage


HELPERS = (spread, to_bfloat16, positions, laid_out)
