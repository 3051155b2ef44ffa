"""How Paddle spells searching and counting."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual
from .reductions import PAGE


def _flat_inverse(name: str) -> dict[str, Convention]:
    """Return the convention of the inverse's shape, as this function's page states it."""
    words = "Without an axis the input is flattened, so the inverse has one axis."
    return {"flat_inverse": Convention(True, words, PAGE.format(name))}


TABLE: Table = {
    **usual("searchsorted bucketize isin bincount bincount/counts"),
    "unique": Binding(keywords={"ordered": "sorted"}, conventions=_flat_inverse("unique")),
    "unique_consecutive": Binding(conventions=_flat_inverse("unique_consecutive")),
    "histc": Binding(aka="histogram", keywords={"low": "min", "high": "max"}),
}
