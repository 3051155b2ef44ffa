"""What a call returned, as arrays with names that a script can evaluate: `result`, `result[1]`, `result["loss"]`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, Callable, Iterator

import numpy as np


class Unusable(Exception):
    """An answer that holds nothing to check. That is the declaration's mistake, and no refusal."""


def name_results(returned: Any) -> dict[str, Any]:
    if isinstance(returned, (tuple, list)):  # its parts are results of their own, even if they are plain numbers
        found = {name: each for number, part in enumerate(returned) for name, each in _parts(f"result[{number}]", part)}
        if found or not returned:
            return found
    found = dict(_parts("result", returned))
    if not found:
        raise Unusable(f"it gives {_without_text(returned)}, which holds no tensor or number to check")
    return found


def tensors_in(returned: Any, is_tensor: Callable[[Any], bool]) -> dict[str, Any]:
    """For a call that may return anything, and whose answer is not compared."""
    several = enumerate(returned) if isinstance(returned, (tuple, list)) else ()
    parts = {"result": returned, **{f"result[{number}]": part for number, part in several}}
    return {name: part for name, part in parts.items() if is_tensor(part)}


def _parts(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if (hasattr(value, "shape") and not isinstance(value, (type, np.dtype))) or _is_numbers(value):
        yield name, value
    elif isinstance(value, (tuple, list)):
        for number, each in enumerate(value):
            yield from _parts(f"{name}[{number}]", each)
    elif isinstance(value, Mapping):
        for key, each in value.items():
            yield from _parts(f"{name}[{json.dumps(key) if isinstance(key, str) else repr(key)}]", each)
    elif hasattr(value, "__dict__") and not callable(value):
        yield from _parts(f"{name}.__dict__", vars(value))
    elif hasattr(value, "__iter__") and not isinstance(value, (str, bytes)):
        raise Unusable(f"{name} is a {type(value).__name__}. Give tensors, or lists or dicts of them.")


def _is_numbers(value: Any) -> bool:
    """A number, or nested lists of them that make an array."""
    if isinstance(value, (tuple, list)):
        return all(map(_is_numbers, value)) and len({np.shape(each) for each in value}) <= 1
    return isinstance(value, (bool, int, float, complex))


def is_result(name: str) -> bool:
    return not name.endswith(".grad")


def _without_text(returned: Any) -> str:
    """A text that a user's function gives may be a secret."""
    is_empty = returned is None or (isinstance(returned, (tuple, list)) and all(each is None for each in returned))
    return f"{returned!r:.80}" if is_empty else f"a {type(returned).__name__}"
