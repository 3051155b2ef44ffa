"""How torch spells attention and recurrent cells."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
