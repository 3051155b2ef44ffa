"""Calls that the framework gets right, but that are seldom what the program meant."""

from __future__ import annotations

import re
from typing import Any, Mapping, Sequence

import numpy as np

from ....frameworks.hooks import Tap

DIVISION = re.compile(r"_*i?(true_?|floor_?)?div(ide)?_*")
CAST = re.compile(r"to|type|type_as|astype|cast_?|long|int|short|char|byte|u?int\d+|as_tensor|tensor|to_tensor")
ASSIGNMENT = ("copy_", "__setitem__")
LEAST_DISTINCT = 3
LEAST_DISTINCT_FLOORED = 48  # `//` is the usual way to take a few indices apart, and then 0 is a usual answer


def source_of(tap: Tap, name: str, arguments: Sequence[Any]) -> Any:
    """Before the call: a copy of the values that it may wipe out, or None."""
    if name in ASSIGNMENT and len(arguments) > 1 and _is_integer(tap, arguments[0]):
        source = arguments[-1 if name == "__setitem__" else 1]
        return None if _is_integer(tap, source) else tap.values(source)
    if arguments and DIVISION.fullmatch(name) and _is_integer(tap, arguments[0]):
        return tap.values(arguments[0])
    return None


def wiped_out(
    tap: Tap, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any], source: Any, result: Any
) -> str | None:
    if name in ASSIGNMENT:
        result, after = arguments[0], None if source is None else np.trunc(source.real + 0.0)
    elif not (arguments and _is_integer(tap, result)):
        return None
    elif CAST.fullmatch(name) and not _is_integer(tap, arguments[0]):
        source, after = tap.values(arguments[0]), tap.values(result)
    else:
        after = None if source is None else tap.values(result)
    if source is None or after is None or source.shape != after.shape or source.dtype.kind not in "iuf":
        return None
    sizes = np.abs(source.astype("float64"))
    below = (sizes > 0) & (sizes < sizes.max(initial=0))  # 255 / 255 leaves a 1
    floors = "floor" in name or keywords.get("rounding_mode")
    least = LEAST_DISTINCT_FLOORED if floors else LEAST_DISTINCT
    if after[below].any() or len(np.unique(source[below])) < least:
        return None
    what = "division" if DIVISION.fullmatch(name) else "cast"
    share = f"{below.sum() / np.count_nonzero(sizes):.0%}"
    return f"this {what} gives {tap.emitter.dtype(result)}, which turns {share} of the non-zero values into 0"


def _is_integer(tap: Tap, value: Any) -> bool:
    return isinstance(value, tap.tensor_class) and "int" in tap.emitter.dtype(value)


def gradient_dtype(tap: Tap, parameter: Any, gradient: Any) -> str | None:
    if not isinstance(gradient, tap.tensor_class):
        return None
    its, ours = map(tap.emitter.dtype, (parameter, gradient))
    return None if its == ours else f"the gradient of a {its} parameter of shape {tuple(parameter.shape)} is {ours}"
