"""The JSON in which records travel between processes.

A record is a named tuple of this package. It is written as an object with its class's name, so it arrives as itself.
"""

from __future__ import annotations

import functools
import importlib
import importlib.util
import json
from typing import Any

TAG = "@"
SCALARS = (str, int, float, bool, type(None))


def dumps(value: object) -> str:
    return json.dumps(_plain(value))


def loads(text: str | bytes | bytearray) -> Any:
    """Return the value in a text that `dumps` wrote. A tuple that is no record arrives as a list."""
    return json.loads(text, object_hook=_record)


def without_defaults(record: Any) -> dict[str, Any]:
    """Return a record's fields by name, less those that have their defaults."""
    defaults = record._field_defaults
    return {key: value for key, value in zip(record._fields, record) if key not in defaults or value != defaults[key]}


def _plain(value: Any) -> Any:
    """Return a value as JSON's own types, with each record as an object that has a tag."""
    if isinstance(value, SCALARS):
        return value
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if not hasattr(value, "_fields"):
        return [_plain(each) for each in value]
    # A record that is also stored in files has a form of its own.
    fields = value.to_json() if hasattr(value, "to_json") else _plain(without_defaults(value))
    return {TAG: _tag_of(value.__class__), **fields}


def _record(fields: dict[str, Any]) -> object:
    """Return the record that a JSON object stands for, or the object itself if it has no tag."""
    if TAG not in fields:
        return fields
    kind = _class_of(fields.pop(TAG))
    return kind.from_json(fields) if hasattr(kind, "to_json") else kind(**fields)


@functools.lru_cache(maxsize=None)
def _tag_of(kind: type) -> str:
    package, _, module = kind.__module__.rpartition(".")
    if package != __package__:
        raise TypeError(f"{kind.__name__} cannot travel between processes, since it is not defined in model/")
    return f"{module}.{kind.__name__}"


@functools.lru_cache(maxsize=None)
def _class_of(tag: str) -> Any:
    """Return the class that a tag names. Raises ValueError unless it is one of our records.

    The sender may have run a stranger's code, so a tag is never trusted to name anything else.
    """
    module, _, name = tag.partition(".")
    home = f"{__package__}.{module}"
    kind: Any = getattr(importlib.import_module(home), name, None) if importlib.util.find_spec(home) else None
    if not hasattr(kind, "_fields") or kind.__module__ != home:
        raise ValueError(f"{tag} is no record")
    return kind
