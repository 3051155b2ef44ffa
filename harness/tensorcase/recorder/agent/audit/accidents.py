"""Calls that the framework gets right, but that are seldom what the program meant."""

from __future__ import annotations

import re
from typing import Any, Sequence

import numpy as np

from ....frameworks.hooks import MOST_READ, Hooks, corner
from ....frameworks.wrappers import Keywords

DIVISION = re.compile(r"_*i?(true_?|floor_?)?div(ide)?_*")
CAST = re.compile(r"to|type|type_as|astype|cast_?|long|int|short|char|byte|u?int\d+|as_tensor|tensor|to_tensor")
ASSIGNMENT = ("copy_", "__setitem__")
LEAST_DISTINCT = 3
LEAST_DISTINCT_FLOORED = 48  # `//` is the usual way to take a few indices apart, and then 0 is a usual answer


def values_of(hooks: Hooks, array: Any, *, partly: bool = False) -> Any:
    """Return a NumPy copy of an array or a plain tensor, or None. With `partly`, a corner of a large one will do."""
    if isinstance(array, np.ndarray):
        return np.array(array[corner(array.shape)]) if partly or array.size <= MOST_READ else None
    return hooks.values(array, partly=partly) if isinstance(array, hooks.tensor_class) and hooks.facts(array) else None


def source_of(hooks: Hooks, name: str, arguments: Sequence[Any]) -> Any:
    """Return a copy of the values that a call may wipe out, or None. It is taken before the call is made."""
    if name in ASSIGNMENT and len(arguments) > 1 and _is_integer(hooks, arguments[0]):
        source = arguments[-1 if name == "__setitem__" else 1]
        return None if _is_integer(hooks, source) else values_of(hooks, source)
    if arguments and DIVISION.fullmatch(name) and _is_integer(hooks, arguments[0]):
        return values_of(hooks, arguments[0])
    return None


def wiped_out(
    hooks: Hooks, name: str, arguments: Sequence[Any], keywords: Keywords, source: Any, result: Any
) -> str | None:
    """Return a warning if a cast, division or assignment to integers has turned all but the largest values into 0."""
    if name in ASSIGNMENT:
        result = arguments[0]
        after = None if source is None else np.trunc(source.real + 0.0)
    elif not (arguments and _is_integer(hooks, result)):
        return None
    elif CAST.fullmatch(name) and not _is_integer(hooks, arguments[0]):
        source, after = values_of(hooks, arguments[0]), values_of(hooks, result)
    else:
        after = None if source is None else values_of(hooks, result)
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
    return f"this {what} gives {hooks.emitter.dtype(result)}, which turns {share} of the non-zero values into 0"


def _is_integer(hooks: Hooks, value: Any) -> bool:
    return isinstance(value, hooks.tensor_class) and "int" in hooks.emitter.dtype(value)


def gradient_dtype(hooks: Hooks, parameter: Any, gradient: Any) -> str | None:
    """Return a warning if a gradient's dtype is not its parameter's."""
    if not isinstance(gradient, hooks.tensor_class):
        return None
    wanted, got = hooks.emitter.dtype(parameter), hooks.emitter.dtype(gradient)
    if got == wanted:
        return None
    return f"the gradient of a {wanted} parameter of shape {tuple(parameter.shape)} is {got}"
