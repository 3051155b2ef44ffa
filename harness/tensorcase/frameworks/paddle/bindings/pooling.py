"""How Paddle spells pooling."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
