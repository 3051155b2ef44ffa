"""The arrays that a value holds, found without running any of the user's code."""

from __future__ import annotations

import itertools
from types import FunctionType, ModuleType
from typing import Any, Iterable

import numpy as np

from ....frameworks import Emitter

MOST_MEMBERS = 6  # from each end of a container
BARREN = (str, bytes, int, float, slice, type, type(None), ModuleType, FunctionType)


class Finder:
    """The search for arrays inside values, which remembers what kind of value each class makes."""

    def __init__(self, emitter: Emitter) -> None:
        self._emitter = emitter
        self._kinds: dict[type, str] = {}

    def arrays(self, values: Iterable[Any], attributes: frozenset[str] = frozenset(), depth: int = 4) -> list[Any]:
        """Return the arrays and tensors in these values. Of an object, only the `attributes` are looked at."""
        found = []
        for value in values:
            kind = self._kinds.get(type(value)) or self._classify(value)
            if kind == "barren":
                continue
            if kind == "array" or (kind == "tensor" and self._emitter.is_concrete(value)):
                found.append(value)
            elif depth and kind != "tensor" and (attributes or kind != "object"):
                found += self.arrays(_members(value, kind, attributes), attributes, depth - 1)
        return found

    def _classify(self, value: Any) -> str:
        """Return a value's kind: array, tensor, sequence, dict, object, or barren if it can hold no array."""
        cls = type(value)
        if issubclass(cls, (np.ndarray, np.generic)) or (cls.__name__ == "Series" and "pandas" in cls.__module__):
            kind = "array"
        elif self._emitter.is_tensor(value):
            kind = "tensor"
        elif issubclass(cls, dict):
            kind = "dict"
        elif issubclass(cls, (list, tuple)):
            kind = "sequence"
        elif issubclass(cls, BARREN) or not cls.__dictoffset__:
            kind = "barren"
        else:
            kind = "object"
        self._kinds[cls] = kind
        return kind


def _members(value: Any, kind: str, attributes: frozenset[str]) -> list[Any]:
    """Return the members of a container that are worth searching. Of a long one, those are at its ends."""
    if kind == "sequence":
        plain: Any = list if issubclass(type(value), list) else tuple  # a subclass may index in its own way
        size = plain.__len__(value)
        if size <= 2 * MOST_MEMBERS:
            return list(plain.__iter__(value))
        most = MOST_MEMBERS if size < 99 else 1
        return [plain.__getitem__(value, number) for number in (*range(most), *range(-most, 0))]
    if kind == "dict":
        named = [dict.get(value, key) for key in attributes if dict.__contains__(value, key)]
        return named or list(itertools.islice(dict.values(value), 2 * MOST_MEMBERS))
    try:
        fields = object.__getattribute__(value, "__dict__")  # a property could run the user's code
    except (AttributeError, TypeError):  # a native class may keep its dict to itself
        return []
    return [fields[name] for name in attributes if name in fields]
