"""The short forms in which the families write their specifications, one for each kind of usual call.

In each, `traits` are separated by spaces, and an operator is named after its call unless `name` says otherwise.
"""

from collections.abc import Mapping, Sequence
from typing import TypedDict, Unpack

from tensorcase.operators.specification import CallKind, Specification, callee_name


class Details(TypedDict, total=False):
    """The fields of a specification that are given by keyword."""

    name: str
    numpy: str | None
    indices: Sequence[int]
    dtypes: Sequence[str]
    forms: Mapping[str, str]
    precision: float


def function(call: str, arguments: str, traits: str = "", **details: Unpack[Details]) -> Specification:
    """Specify an operator that is usually a top-level function, as `add(x, y)` is."""
    return _specification("function", call, arguments, traits, details)


def functional(call: str, arguments: str, traits: str = "", **details: Unpack[Details]) -> Specification:
    """Specify an operator that is usually among a neural network's functions, as `relu(x)` is."""
    return _specification("functional", call, arguments, traits, details)


def method(call: str, arguments: str, traits: str = "", **details: Unpack[Details]) -> Specification:
    """Specify an operator that is usually a method of `x`, as `clone()` is."""
    return _specification("method", call, arguments, traits, details)


def syntax(source: str, arguments: str, traits: str = "", **details: Unpack[Details]) -> Specification:
    """Specify an operator whose usual source needs no framework's prefix, as `x[i]` does. It needs a `name`."""
    return _specification("syntax", source, arguments, traits, details)


def operator(own_name: str, arguments: str, traits: str = "", **details: Unpack[Details]) -> Specification:
    """Specify an operator that has no usual call, so that each framework's binding spells it."""
    details["name"] = own_name
    return _specification("syntax", "", arguments, traits, details)


def _specification(kind: CallKind, call: str, arguments: str, traits: str, details: Details) -> Specification:
    if "name" not in details:
        details["name"] = callee_name(call)
    return Specification(arguments=arguments, kind=kind, call=call, traits=traits.split(), **details)
