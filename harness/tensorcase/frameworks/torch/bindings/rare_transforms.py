"""How torch spells the rarer Fourier transforms."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = usual("hfftn ihfftn istft")
