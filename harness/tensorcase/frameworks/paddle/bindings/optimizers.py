"""How Paddle spells optimizers."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
