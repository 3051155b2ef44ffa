"""How torch spells convolutions."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
