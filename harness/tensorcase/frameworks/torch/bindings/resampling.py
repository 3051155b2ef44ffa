"""How torch spells resampling."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
