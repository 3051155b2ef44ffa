"""Source for a value that is no function or class: a constant, a container, a tensor or another object."""

from __future__ import annotations

import collections
import copyreg
import enum
import functools
import io
import keyword
import sys
import threading
from abc import ABC, abstractmethod
from types import SimpleNamespace
from typing import Any, Callable, Collection, Iterable, Mapping

import numpy as np

from ...engine import transcript
from ...frameworks import Adapter
from ...model.code_copy import BLANK, RESTORED, TEXT, Uncopyable

MOST_INLINE_ELEMENTS = 2000  # of all its arrays together
LOCKS = {type(threading.Lock()): "Lock", type(threading.RLock()): "RLock"}
BRACKETS: dict[type, str] = {list: "[{}]", tuple: "({},)", set: "{{{}}}"}
NEW_OBJECT = vars(copyreg)["__newobj__"]

Store = Callable[[Any], str]  # it keeps an array somewhere, and gives an expression that loads it


class Namer(ABC):
    """What gives a script's names to the objects that a value holds, which is the copier."""

    @abstractmethod
    def name_for(self, hint: str, value: Any) -> str:
        """Return the script's name for an object, which is bound if it is new."""

    @abstractmethod
    def with_imports(self, source: str) -> str:
        """Add the imports of NumPy and the framework that some source of ours needs, and return that source."""

    @abstractmethod
    def note_object(self, kind: type, attributes: Collection[str]) -> None:
        """Note that an object of this class is being copied, so that its library's words are known."""

    @abstractmethod
    def unfinished(self, name: str, made: str) -> Callable[[], str]:
        """Start on an object that the source `made` creates, and return a function that finishes it.

        That function returns what stands for the object: `made`, or its name if one of its parts has needed that.
        """


class ValueWriter:
    """The writer of values' source. It keeps the texts that it has marked."""

    def __init__(self, namer: Namer, adapter: Adapter, store: Store | None) -> None:
        """Make a writer that gives large arrays to `store`. Without one, no tensor or array is copied."""
        self._namer, self._store = namer, store
        self._adapter, self._emitter = adapter, adapter.emitter()
        self._members = (self._emitter.layer_children, *self._emitter.layer_tensors)
        self._room = MOST_INLINE_ELEMENTS
        self._is_in_a_dict_layer = False  # as a ModuleDict is, whose keys may be any text
        self.texts: set[str] = set()

    def is_inline(self, value: Any) -> bool:
        """Whether it is written where it is used, and needs no name."""
        plain = (type(None), type(...), bool, int, float, complex, str, bytes, dict, collections.OrderedDict, *BRACKETS)
        is_simple = type(value) in plain or isinstance(value, (enum.Enum, np.number, np.bool_))
        return is_simple or (not callable(value) and self._option(value) is not None)

    def _option(self, value: Any) -> str | None:
        """Return the framework's own spelling of a dtype or the like, or None.

        A value with a shape has none, since for a graph of k2's it would be another graph.
        """
        return None if hasattr(type(value), "shape") else self._adapter.source_for(value)

    def expression(self, value: Any, hint: str) -> str:
        """Return an expression for a value. `hint` is what to call it, if it needs a name."""
        kind = type(value)
        if not self.is_inline(value):
            return self._namer.name_for(hint, value)
        if kind in (str, bytes):
            if kind is str:
                self.texts.add(value)
            return f"{TEXT}({value!a})"
        if kind in BRACKETS:
            items = ", ".join(self.expression(each, hint) for each in value)
            return BRACKETS[kind].format(items) if value else repr(value)
        if isinstance(value, dict):
            table = self._table(value.items(), hint)
            return table if kind is dict else f"{self._namer.name_for('OrderedDict', kind)}({table})"
        if isinstance(value, enum.Enum):
            return f"{self._namer.name_for(kind.__name__, kind)}[{value.name!r}]"
        if isinstance(value, np.generic):
            return self._namer.with_imports(f"np.{kind.__name__}({transcript.literal(value)})")
        return self._namer.with_imports(self._option(value) or transcript.literal(value))

    def _table(self, entries: Iterable[tuple[Any, Any]], hint: str) -> str:
        """Return the source of a dict with these keys and values."""
        return "{" + ", ".join(self._entry(key, each, hint) for key, each in entries) + "}"

    def _entry(self, key: Any, value: Any, hint: str) -> str:
        """Return one entry of a dict. The name of a layer's parameter or child is code, so it is not marked."""
        if hint in self._members and not self._is_in_a_dict_layer:
            return f"{key!r}: {self.expression(value, key)}"
        return f"{self.expression(key, hint)}: {self.expression(value, hint)}"

    def statements(self, name: str, value: Any) -> list[str]:
        """Return the statements that bind a value to this name. Raises Uncopyable."""
        if self.is_inline(value):
            return [f"{name} = {self.expression(value, name)}"]
        if self._emitter.is_tensor(value) or isinstance(value, np.ndarray):
            return self._array(name, value)
        if type(value) in LOCKS:
            return [f"{name} = {self._namer.name_for('threading', threading)}.{LOCKS[type(value)]}()"]
        if isinstance(value, io.TextIOBase):  # a log, most likely
            return [f"{name} = {self._namer.name_for('io', io)}.StringIO()"]
        return self._object(name, value)

    def _array(self, name: str, value: Any) -> list[str]:
        emitter, is_tensor = self._emitter, self._emitter.is_tensor(value)
        is_plain = emitter.is_dense(value) if is_tensor else value.dtype.kind in "biufc"
        if self._store is None or not is_plain:
            raise Uncopyable(f"it uses {name}, a {type(value).__name__} of the program's")
        array = emitter.values_of(value) if is_tensor else value
        numbers = self._numbers(array, self._store)
        if not is_tensor:
            return [self._namer.with_imports(f'{name} = np.array({numbers}, "{array.dtype}")')]
        return [self._namer.with_imports(line) for line in emitter.copied(name, numbers, value)]

    def _numbers(self, array: Any, store: Store) -> str:
        """Return source for an array's numbers: a fill, a literal while there is room, or a load from the store."""
        first = array.flat[0] if array.size else 0
        if array.size != 1 and (array == first).all():
            return f'np.full({array.shape}, {transcript.literal(first)}, "{array.dtype}")'
        if array.size > self._room:
            return store(array)
        self._room -= array.size
        return transcript.literal(array)

    def _object(self, name: str, value: Any) -> list[str]:
        """Return the statements that make an object again as pickle would, but in lines that can be read."""
        kind = type(value)
        try:
            make, arguments, state, items, entries = (*value.__reduce_ex__(2), None, None, None)[:5]
        except Exception:  # whatever its class raises
            raise Uncopyable(f"it uses {name}, a {kind.__name__} of the program's") from None
        if not callable(make):
            raise Uncopyable(f"it uses {name}, a {kind.__name__} that has no name to be imported by")
        self._namer.note_object(kind, list(map(str, state)) if isinstance(state, dict) else ())
        made = self._namer.unfinished(name, self._construction(kind, make, arguments or (), name))
        if isinstance(state, tuple) and not hasattr(kind, "__setstate__"):  # it has slots
            state = {**(state[0] or {}), **state[1]}
        more = []
        if items is not None:
            more.append(f"{name}.extend({self.expression(list(items), name)})")
        if entries is not None:
            more.append(f"{name}.update({self._table(list(entries), name)})")
        if isinstance(state, dict) and all(isinstance(key, str) for key in state):
            outer, self._is_in_a_dict_layer = self._is_in_a_dict_layer, hasattr(kind, "keys")
            try:
                attributes = self._keywords(self._unusual(value, state))
            finally:
                self._is_in_a_dict_layer = outer
            return [f"{name} = {RESTORED}({made()}, {attributes})", *more]
        if state is not None:
            more.append(f"{name}.__setstate__({self.expression(state, name)})")
        return [f"{name} = {made()}", *more]

    def _construction(self, kind: type, make: Any, arguments: tuple[Any, ...], hint: str) -> str:
        """Return the call that makes an object without its state, from what `__reduce_ex__` gave."""
        if make is not NEW_OBJECT:
            listed = ", ".join(self.expression(each, hint) for each in arguments)
            return f"{self._namer.name_for(getattr(make, '__name__', 'make'), make)}({listed})"
        owner = self._namer.name_for(kind.__name__, kind)
        if arguments[1:]:
            listed = ", ".join(self.expression(each, hint) for each in arguments[1:])
            return f"{owner}.__new__({owner}, {listed})"
        if issubclass(kind, self._emitter.evaluate(self._emitter.layer)):
            return f"{BLANK}({owner}, {self._namer.with_imports(self._emitter.layer)})"
        return f"{BLANK}({owner})"

    def _unusual(self, value: Any, state: dict[str, Any]) -> dict[str, Any]:
        """Return an object's attributes. Those that a layer has just as an empty layer does are left out."""
        layer = self._emitter.evaluate(self._emitter.layer)
        empty = _empty_state(layer) if isinstance(value, layer) else {}
        return {key: each for key, each in state.items() if key not in empty or not _is_as_new(each, empty[key])}

    def _keywords(self, attributes: Mapping[str, Any]) -> str:
        """Return the source of attributes as keyword arguments."""
        written = []
        for key, value in attributes.items():
            source = self.expression(value, key)
            is_a_name = key.isidentifier() and not keyword.iskeyword(key)
            written.append(f"{key}={source}" if is_a_name else f"**{{{key!r}: {source}}}")
        return ", ".join(written)

    def namespace(self, name: str, sources: Mapping[str, str]) -> str:
        """Return a statement that makes an object with these attributes, to stand in for a module."""
        kind = self._namer.name_for("types", sys.modules[SimpleNamespace.__module__])
        return f"{name} = {kind}.SimpleNamespace({', '.join(f'{key}={each}' for key, each in sources.items())})"


@functools.lru_cache(maxsize=None)
def _empty_state(layer: type) -> dict[str, Any]:
    return dict(vars(layer()))


def _is_as_new(value: Any, new: Any) -> bool:
    return value is new or (isinstance(value, (dict, set, list)) and not value and not new)
