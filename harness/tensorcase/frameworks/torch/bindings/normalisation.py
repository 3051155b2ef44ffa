"""How torch spells normalisations and distances."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
