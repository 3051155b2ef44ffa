"""Answers in the form in which they travel to another release's worker."""

from __future__ import annotations

from typing import Mapping

import numpy as np

from ..model.judgement import PackedArray


def pack(arrays: Mapping[str, np.ndarray]) -> dict[str, PackedArray]:
    return {name: PackedArray(each.dtype.str, each.shape, each.tobytes().hex()) for name, each in arrays.items()}


def unpack(packed: Mapping[str, PackedArray]) -> dict[str, np.ndarray]:
    return {
        name: np.frombuffer(bytes.fromhex(each.data), each.dtype).reshape(each.shape) for name, each in packed.items()
    }
