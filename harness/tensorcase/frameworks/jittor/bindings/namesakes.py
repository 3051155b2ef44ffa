"""How Jittor spells the functions that do what another does."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
