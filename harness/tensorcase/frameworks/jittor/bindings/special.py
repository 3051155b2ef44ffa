"""How Jittor spells the special functions."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
