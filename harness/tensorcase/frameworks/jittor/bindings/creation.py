"""How Jittor spells the functions that make a tensor."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
