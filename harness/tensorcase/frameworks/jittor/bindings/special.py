"""How Jittor spells the special functions and the rarer operators."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
