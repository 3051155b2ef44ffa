"""What a call returned, as arrays with names that a script can evaluate: `result`, `result[1]`, `result["loss"]`."""

from __future__ import annotations

import json
import sys
from collections import deque
from collections.abc import Mapping
from typing import Any, Callable, Iterator

import numpy as np

SEQUENCES = (tuple, list, deque)
READERS = ("__array__", "numpy", "tolist")  # a tensor has one, and an object that only has a field `shape` has none
NONE = "None"


class Unusable(Exception):
    """An answer that holds nothing to check. That is the declaration's mistake, and no refusal."""


def name_results(returned: Any) -> dict[str, Any]:
    """The tensors and numbers in an answer. Raises Unusable if there are none, or an iterable may hide some."""
    parts = dict(_all_parts(returned))
    for name, part in parts.items():
        if not _is_array(part) and hasattr(part, "__iter__") and not (isinstance(part, (str, bytes)) or callable(part)):
            raise Unusable(f"{name} is a {type(part).__name__}. Give tensors, or lists or dicts of them.")
    found = {name: part for name, part in parts.items() if _is_array(part)}
    if not found and not (isinstance(returned, (tuple, list)) and not returned):
        raise Unusable(f"it gives {_without_text(returned)}, which holds no tensor or number to check")
    return found


def sort_results(returned: Any) -> tuple[dict[str, Any], dict[str, str]]:
    """The tensors and numbers in an answer; and what each of its other parts is, such as "None" or "a str"."""
    parts = dict(_all_parts(returned))
    found = {name: part for name, part in parts.items() if _is_array(part)}
    return found, {name: kind_of(part) for name, part in parts.items() if name not in found}


def kind_of(part: Any) -> str:
    return NONE if part is None else f"a {type(part).__name__}"


def tensors_in(returned: Any, is_tensor: Callable[[Any], bool]) -> dict[str, Any]:
    """The tensors at the top of an answer, for a call that may return anything and whose answer is not compared."""
    several = enumerate(returned) if isinstance(returned, (tuple, list)) else ()
    parts = {"result": returned, **{f"result[{number}]": part for number, part in several}}
    return {name: part for name, part in parts.items() if is_tensor(part)}


def _all_parts(returned: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(returned, (tuple, list)):  # its parts are results of their own, even if they are plain numbers
        for number, part in enumerate(returned):
            yield from _parts(f"result[{number}]", part, (id(returned),))
    else:
        yield from _parts("result", returned, ())


def _parts(name: str, value: Any, holders: tuple[int, ...]) -> Iterator[tuple[str, Any]]:
    """Each innermost part, with its name. `holders` are the ids of what holds this value, to which it may refer."""
    if id(value) in holders:
        return
    inner = None if _is_array(value) else _contents(name, value)
    if inner is None:
        yield name, value
        return
    for inner_name, each in inner.items():
        yield from _parts(inner_name, each, (*holders, id(value)))


def _contents(name: str, value: Any) -> dict[str, Any] | None:
    """The items or fields of a value, by their names. None if it shows neither."""
    if isinstance(value, SEQUENCES):
        return {f"{name}[{number}]": each for number, each in enumerate(value)}
    if isinstance(value, Mapping):
        return {f"{name}[{_key(key)}]": each for key, each in value.items()}
    if isinstance(value, type) or (callable(value) and not _is_a_record(value)):
        return None
    fields = {f"{name}.__dict__[{_key(key)}]": each for key, each in getattr(value, "__dict__", {}).items()}
    for slot in _slots(type(value)):
        if hasattr(value, slot):  # a name that ends in `.grad` would be taken for a gradient's
            fields[f'getattr({name}, "grad")' if slot == "grad" else f"{name}.{slot}"] = getattr(value, slot)
    return fields or None


def _is_a_record(value: Any) -> bool:
    return hasattr(type(value), "__dataclass_fields__") or hasattr(type(value), "__attrs_attrs__")


def _slots(kind: type) -> list[str]:
    """The slots of a class and its bases. Those of Python's own classes, as of a path or a UUID, hold no answer."""
    pythons = getattr(sys, "stdlib_module_names", ("builtins",))
    own = [each for each in kind.__mro__ if "__slots__" in vars(each) and each.__module__.split(".")[0] not in pythons]
    return [name for each in own for name, member in vars(each).items() if type(member).__name__ == "member_descriptor"]


def _key(key: Any) -> str:
    return json.dumps(key) if isinstance(key, str) else repr(key)


def _is_array(value: Any) -> bool:
    if isinstance(value, (type, np.dtype)):
        return False
    return (hasattr(value, "shape") and any(hasattr(value, each) for each in READERS)) or _is_numbers(value)


def _is_numbers(value: Any) -> bool:
    """A number, or nested lists of them that make an array."""
    if isinstance(value, (tuple, list)):
        return all(map(_is_numbers, value)) and len({np.shape(each) for each in value}) <= 1
    return isinstance(value, (bool, int, float, complex))


def is_result(name: str) -> bool:
    return not name.endswith(".grad")


def _without_text(returned: Any) -> str:
    """An answer in words, without any text of the user's, which may be a secret."""
    is_empty = returned is None or (isinstance(returned, (tuple, list)) and all(each is None for each in returned))
    return f"{returned!r:.80}" if is_empty else kind_of(returned)
