"""How Paddle spells the special functions."""

from __future__ import annotations

from ...bindings import Binding, Table

TABLE: Table = {"gammaln": "paddle.gammaln(x)", "softmax/special": Binding()}
