"""How Jittor spells embeddings and one-hot vectors."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = usual("embedding one_hot")
