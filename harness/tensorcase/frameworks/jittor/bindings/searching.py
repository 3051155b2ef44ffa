"""How Jittor spells searching and counting."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("isin"),
    "unique": Binding(lacks="return_index ordered dtype"),
    "searchsorted": Binding(lacks="out_int32 side sorter"),
    "histc": Binding(keywords={"low": "min", "high": "max"}, lacks="weight density"),
}
