"""A call as data, from which the controller can write it again."""

from __future__ import annotations

import functools
import inspect
import itertools
import operator
import re
from typing import Any, Callable, Mapping, Sequence

import numpy as np

from ...frameworks import Adapter, Emitter
from ...frameworks.wrapping import Callee
from ...model.recorded_call import Argument, Items, Literal, Opaque, RecordedArray, RecordedCall

MOST_ITEMS = 16  # of a list among the arguments
LITERALS = (type(None), bool, int, float, str)

Spelling = Callable[[str], str]  # it gives the source for a text


class CallWriter:
    """It writes a call as a record."""

    def __init__(self, adapter: Adapter, operand: Callable[[Any], RecordedArray]) -> None:
        """`operand` describes one array."""
        self._adapter, self._emitter, self._operand = adapter, adapter.emitter(), operand

    def call(
        self, callee: Callee, arguments: Sequence[Any], keywords: Mapping[str, Any], text: Spelling = str.__repr__
    ) -> RecordedCall:
        """A layer passes every keyword on, and a script that did would not run on releases that lack one."""
        names, defaults = _signature(callee, self._adapter.first_operand)
        given = {k: v for k, v in keywords.items() if not (type(v) in LITERALS and (k, repr(v)) in defaults)}

        def argument(name: str | None, value: Any) -> Argument:
            is_a_label = name == "name" and isinstance(value, str) and not callee.owner  # Paddle's takes any text
            return self._value(None if is_a_label else value, text)

        return RecordedCall(
            framework=self._adapter.name,
            prefix=callee.prefix,
            name=callee.name,
            parameters=names[: len(arguments)],
            arguments=[argument(*pair) for pair in itertools.zip_longest(names[: len(arguments)], arguments)],
            keywords={key: argument(key, each) for key, each in given.items()},
        )

    def _value(self, value: Any, text: Spelling) -> Argument:
        if self._emitter.is_concrete(value) or isinstance(value, np.ndarray):
            return self._operand(value)
        if isinstance(value, (list, tuple)):
            items = [self._value(each, text) for each in itertools.islice(value, MOST_ITEMS)]
            is_data = len(value) > MOST_ITEMS and not all(isinstance(each, RecordedArray) for each in items)
            return Opaque("a long list") if is_data else Items(items, isinstance(value, tuple))
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, complex):
            return Literal(f"complex({_float(value.real)}, {_float(value.imag)})")
        if isinstance(value, slice):
            bounds = [self._value(each, text) for each in (value.start, value.stop, value.step)]
            parts = [each.source for each in bounds if isinstance(each, Literal)]
            return Literal(f"slice({', '.join(parts)})") if len(parts) == len(bounds) else Opaque("a slice of tensors")
        if isinstance(value, float):
            return Literal(_float(value))
        if isinstance(value, (bool, type(None), type(...))) or (isinstance(value, str) and len(value) < 40):
            return Literal(text(str.__str__(value)) if isinstance(value, str) else repr(value))
        if isinstance(value, int):  # it may be of an enumeration
            return Literal(repr(int(value)))
        source = self._adapter.source_for(value)
        return Literal(source) if source else Opaque(type(value).__name__)


def _float(value: float) -> str:
    return re.sub("inf|nan", r"np.\g<0>", repr(float(value)))


def facts_of(emitter: Emitter, array: Any) -> RecordedArray:
    """Describe an array's dtype, shape and strides, without its values."""
    raw, shape = isinstance(array, np.ndarray), tuple(map(int, array.shape))
    strides = _strides(emitter, array)
    dense = list(itertools.accumulate((1, *shape[:0:-1]), operator.mul))[::-1]
    place = "" if raw else str(getattr(array, "place", None) or getattr(array, "device", ""))
    return RecordedArray(
        dtype=emitter.dtype(array) if emitter.is_tensor(array) else str(array.dtype),
        shape=shape,
        strides=strides,
        strided=any(size > 1 and a != b for size, a, b in zip(shape, strides or (), dense)) and 0 not in shape,
        raw=raw,
        grad=emitter.is_tensor(array) and emitter.has_views and emitter.needs_grad(array),
        cuda="cuda" in place or "gpu" in place,
    )


def _strides(emitter: Emitter, array: Any) -> list[int] | None:
    if isinstance(array, np.ndarray):
        return [stride // max(1, array.itemsize) for stride in array.strides]
    try:
        return list(emitter.strides(array))
    except Exception:  # a scalar, a sparse tensor, or a release without views
        return None


@functools.lru_cache(maxsize=None)
def _signature(callee: Callee, first: str) -> tuple[list[str], set[tuple[str, str]]]:
    """The names of its positional parameters, and its literal defaults. A native function has only its docstring."""
    function, defaults = inspect.unwrap(callee.function), set()
    if inspect.isfunction(function):
        parameters = inspect.signature(function).parameters.values()
        names = [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]
        defaults = {(each.name, repr(each.default)) for each in parameters if type(each.default) in LITERALS}
        if names:
            return [first if name == "self" else name for name in names], defaults
    stated = re.search(r"^\s*[\w.]+\((.*?)(\) *->|\)$|\*)", function.__doc__ or "", re.M)
    names = re.findall(r"(?:^|,)\s*([A-Za-z_]\w*)", re.sub(r"\(.*?\)|\[.*?\]", "", stated.group(1))) if stated else []
    names = [name for name in names if name != "self"]
    if callee.name.startswith("__"):
        names = ["index", "value"] if callee.name.endswith("item__") else ["other"]
    return (names if callee.prefix or names[:1] == [first] else [first, *names]) or [first], defaults
