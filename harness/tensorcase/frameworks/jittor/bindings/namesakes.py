"""How Jittor spells the functions that do what another does."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

# The dtype that the method of each name gives. Its `long` is by design another name for `int32`.
_CASTS = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "long": "int32",
    "int": "int32",
    **{dtype: dtype for dtype in ("float32", "float64", "float16", "int64", "int32", "int16", "int8", "uint8", "bool")},
}

TABLE: Table = {
    **usual("item/float item/int item/bool detach view_as"),
    **{name: Binding(lacks="memory_format", fixed={"dtype": dtype}) for name, dtype in _CASTS.items()},
    "cpu": Binding(lacks="memory_format"),
}
