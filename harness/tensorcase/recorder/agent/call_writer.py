"""The writer of a `RecordedCall`, from the live objects of a call that is being made."""

from __future__ import annotations

import functools
import inspect
import itertools
import operator
import re
from types import FrameType
from typing import Any, Callable, NamedTuple, Sequence

import numpy as np

from ...frameworks import Emitter
from ...frameworks.hooks import Hooks
from ...frameworks.wrappers import Callee, Keywords
from ...model.code_copy import Uncopyable
from ...model.recorded_call import Argument, Items, Literal, Opaque, RecordedArray, RecordedCall
from . import callers

MOST_ITEMS = 16  # of a list among the arguments
LONGEST_OPTION = 40  # a text of so many characters is data
LITERALS = (type(None), bool, int, float, str)

TextToSource = Callable[[str], str]  # it gives the source for a text
Describe = Callable[[Any], RecordedArray]


class _Spelling(NamedTuple):
    """How one call's texts and arrays go into its record."""

    text: TextToSource
    describe: Describe


class CallWriter:
    """The writer of all of a call's record that is known before the call returns, except its place."""

    def __init__(self, hooks: Hooks, *, declared_names: bool, most_items: int) -> None:
        """With `declared_names`, the hooks are asked to name the parameters of an operator that has no signature."""
        self._hooks, self._adapter, self._emitter = hooks, hooks.adapter, hooks.emitter
        self._declared = functools.lru_cache(maxsize=None)(hooks.declared_parameters) if declared_names else None
        self._most_items = most_items

    def write(
        self, callee: Callee, arguments: Sequence[Any], keywords: Keywords, frame: FrameType | None, describe: Describe
    ) -> RecordedCall:
        """Return a call's record, with each array as `describe` gives it. That of a custom function has its code."""
        if not callee.owner:
            return self._write(callee, arguments, keywords, frame, _Spelling(str.__repr__, describe))
        from ..copier.copier import Copier  # late: it imports the engine, which few programs need

        copier = Copier(self._adapter)
        # A text among the arguments goes into the copy, which knows to withhold it.
        spelling = _Spelling(functools.partial(copier.name_for, "text"), describe)
        call = self._write(callee, arguments, keywords, frame, spelling)
        try:
            self._hooks.copy_owner(callee.owner, copier)
        except Uncopyable as error:
            return call._replace(obstacle=str(error))
        return call._replace(copy=copier.result())

    def _write(
        self, callee: Callee, arguments: Sequence[Any], keywords: Keywords, frame: FrameType | None, spelling: _Spelling
    ) -> RecordedCall:
        hooks = self._hooks
        signature, defaults = signature_of(callee, self._adapter.first_operand)
        if not (callee.prefix or arguments) and signature[0] in keywords:  # a method that is also a function
            arguments = [keywords[signature[0]]]
            keywords = {key: each for key, each in keywords.items() if key != signature[0]}
        names = signature[: len(arguments)]
        most = MOST_ITEMS if re.match(hooks.over_lists, callee.name) else self._most_items  # each item is a call apart
        # A layer passes every keyword on, and a script that did would not run on releases that lack one.
        given = {
            key: value
            for key, value in keywords.items()
            if not (type(value) in LITERALS and (key, repr(value)) in {*defaults, ("out", "None")})
        }

        def argument(name: str | None, value: Any) -> Argument:
            is_a_label = name and name == hooks.label_parameter and isinstance(value, str) and not callee.owner
            return self._value(None if is_a_label else value, spelling, most)

        return RecordedCall(
            framework=self._adapter.name,
            prefix=callee.prefix,
            name=callee.name,
            parameters=self._parameters(callee, names, arguments, frame),
            arguments=[argument(*pair) for pair in itertools.zip_longest(names, arguments)],
            keywords={key: argument(key, each) for key, each in given.items()},
            writes=hooks.writes(callee.name, keywords),
            records_graph=hooks.records_graph(),
            autocast=hooks.autocast(),
            custom=bool(callee.owner),
            signature=signature,
            defaults={} if callee.owner else dict(defaults),
        )

    def _parameters(
        self, callee: Callee, names: list[str], arguments: Sequence[Any], frame: FrameType | None
    ) -> list[str]:
        """Return a name for each positional argument. `names` are those that the callee's signature gives."""
        if isinstance(callee.owner, type):
            names = self._hooks.custom_parameters(callee.owner)[: len(arguments)]
        if len(names) == len(arguments):
            return names
        if self._declared:
            names = self._declared(callee.name, len(arguments)) or names
        return [*names, *callers.names_for(arguments[len(names) :], len(names), frame, self._emitter)]

    def _value(self, value: Any, spelling: _Spelling, most: int) -> Argument:
        """Return the record of one argument, with at most so many items of a list."""
        sparse = self._hooks.sparse_parts(value)
        if sparse:
            return Items(list(map(spelling.describe, sparse[1])), maker=sparse[0])
        if self._emitter.is_concrete(value) or isinstance(value, np.ndarray):
            return spelling.describe(value)
        if isinstance(value, (list, tuple)):
            is_data = len(value) > MOST_ITEMS and not all(map(self._emitter.is_concrete, value[:most]))
            if is_data:
                return Opaque("a long list")
            return Items([self._value(each, spelling, most) for each in value[:most]], isinstance(value, tuple))
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, complex):
            return Literal(f"complex({_float(value.real)}, {_float(value.imag)})")
        if isinstance(value, slice):
            bounds = [self._bound(each, spelling) for each in (value.start, value.stop, value.step)]
            parts = [each.source for each in bounds if isinstance(each, Literal)]
            return Literal(f"slice({', '.join(parts)})") if len(parts) == len(bounds) else Opaque("a slice of tensors")
        if isinstance(value, float):
            return Literal(_float(value))
        if isinstance(value, (bool, type(None), type(...))):
            return Literal(repr(value))
        if isinstance(value, str) and len(value) < LONGEST_OPTION:
            return Literal(spelling.text(str.__str__(value)))  # a subclass may print in its own way
        if isinstance(value, int):  # it may be of an enumeration
            return Literal(repr(int(value)))
        source = self._adapter.source_for(value)
        return Literal(source) if source else Opaque(type(value).__name__)

    def _bound(self, value: Any, spelling: _Spelling) -> Argument:
        """Return the record of a slice's bound. A tensor stands there for its number."""
        return self._value(int(value) if self._emitter.is_concrete(value) else value, spelling, 0)


def _float(value: float) -> str:
    """Return a float's source, which for an infinity or a NaN is NumPy's name."""
    return re.sub("inf|nan", r"np.\g<0>", repr(float(value)))


def describe_array(emitter: Emitter, array: Any) -> RecordedArray:
    """Describe an array's dtype, shape and strides, without its values."""
    raw = isinstance(array, np.ndarray)
    shape = tuple(map(int, array.shape))
    strides = _strides(emitter, array)
    contiguous = list(itertools.accumulate((1, *shape[:0:-1]), operator.mul))[::-1]
    differs = any(size > 1 and own != usual for size, own, usual in zip(shape, strides or (), contiguous))
    place = "" if raw else str(getattr(array, "place", None) or getattr(array, "device", ""))
    return RecordedArray(
        dtype=emitter.dtype(array) if emitter.is_tensor(array) else str(array.dtype),
        shape=shape,
        strides=strides,
        strided=differs and 0 not in shape,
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
def signature_of(callee: Callee, first: str) -> tuple[list[str], set[tuple[str, str]]]:
    """Return the names of a callee's positional parameters, and its literal defaults.

    `first` is the name of a method's own tensor. A native function has no signature, so its docstring is read.
    """
    function, defaults = inspect.unwrap(callee.function), set()
    if inspect.isfunction(function):
        parameters = inspect.signature(function).parameters.values()
        names = [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]
        defaults = {(each.name, repr(each.default)) for each in parameters if type(each.default) in LITERALS}
        if names:
            return [first if name == "self" else name for name in names], defaults
    if callee.name.startswith("__"):
        names = ["index", "value"] if callee.name.endswith("item__") else ["other"]
    else:
        names = _documented_parameters(function.__doc__ or "")
    if not callee.prefix and names[:1] != [first]:  # a method
        names = [first, *names]
    return names or [first], defaults


def _documented_parameters(docstring: str) -> list[str]:
    """Return the positional parameters of the signature that a native function's docstring states."""
    stated = re.search(r"^\s*[\w.]+\(((?:.|(?<=,)\n)*?)(\) *->|\)$|\*)", docstring, re.M)
    if not stated:
        return []
    without_brackets = re.sub(r"\(.*?\)|\[.*?\]", "", stated.group(1))
    return [name for name in re.findall(r"(?:^|,)\s*([A-Za-z_]\w*)", without_brackets) if name != "self"]
