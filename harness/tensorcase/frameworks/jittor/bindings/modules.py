"""How Jittor spells its modules."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
