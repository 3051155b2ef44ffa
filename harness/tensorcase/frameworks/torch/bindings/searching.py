"""How torch spells searching and counting."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("searchsorted bucketize isin bincount bincount/counts"),
    "unique": Binding(keywords={"ordered": "sorted"}, lacks="return_index dtype"),
    "unique_consecutive": Binding(lacks="dtype"),
    "histc": Binding(keywords={"low": "min", "high": "max"}, lacks="weight density"),
}
