"""How Paddle spells the rarer losses."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = usual("softmax_with_cross_entropy npair_loss hsigmoid_loss")
