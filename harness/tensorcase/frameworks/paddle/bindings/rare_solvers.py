"""How Paddle spells the rarer solvers."""

from __future__ import annotations

from ...bindings import Binding, Table

TABLE: Table = {"lu_solve": Binding("paddle.linalg.lu_solve(y, *paddle.linalg.lu(x), trans=trans)", lacks="left")}
