"""A table of what a side knows about each live tensor. It keeps none of them alive."""

from __future__ import annotations

import weakref
from collections import OrderedDict
from typing import Any, Generic, TypeVar

from ....frameworks.steering import Steering

Known = TypeVar("Known")
MOST_UNWATCHED = 8192  # entries for tensors whose end cannot be heard


class Marks(Generic[Known]):
    """The marks by tensor. One is void once its tensor has been written to by a call that was not heard."""

    def __init__(self, steering: Steering) -> None:
        self._version = steering.version
        self._entries: OrderedDict[int, tuple[Known, int, Any]] = OrderedDict()
        self._hears_ends = bool(steering.hooks.tensor_class.__weakrefoffset__)

    def get(self, tensor: Any) -> Known | None:
        entry = self._entries.get(id(tensor))
        return entry[0] if entry and entry[1] == self._version(tensor) else None

    def put(self, tensor: Any, mark: Known) -> None:
        key, entries = id(tensor), self._entries
        if self._hears_ends:
            entries[key] = mark, self._version(tensor), weakref.ref(tensor, lambda _: entries.pop(key, None))
            return
        entries.pop(key, None)
        entries[key] = mark, self._version(tensor), None
        if len(entries) > MOST_UNWATCHED:
            entries.popitem(last=False)


class WeightTable(Generic[Known]):
    """The same for weights, each of which stays itself when it is written to."""

    def __init__(self, steering: Steering) -> None:
        self._entries: dict[int, tuple[Known, Any]] = {}
        self._hears_ends = bool(steering.hooks.tensor_class.__weakrefoffset__)

    def get(self, tensor: Any) -> Known | None:
        entry = self._entries.get(id(tensor))
        return entry[0] if entry else None

    def put(self, tensor: Any, mark: Known) -> Any:
        """Enter a weight, and return a function that gives it for as long as it lives."""
        key, entries = id(tensor), self._entries
        reference = weakref.ref(tensor, lambda _: entries.pop(key, None)) if self._hears_ends else lambda: tensor
        entries[key] = mark, reference
        return reference
