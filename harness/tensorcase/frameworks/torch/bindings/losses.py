"""How torch spells losses."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
