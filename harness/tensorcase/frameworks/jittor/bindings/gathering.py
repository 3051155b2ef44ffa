"""How Jittor spells the functions that read by an index or a mask."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {**usual("index_select gather"), "nonzero": Binding(lacks="as_tuple")}
