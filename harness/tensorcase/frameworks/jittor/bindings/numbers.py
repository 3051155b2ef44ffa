"""How Jittor spells the calls that take a Python number or a dtype."""

from __future__ import annotations

from ...bindings import Table

TABLE: Table = {}
