"""How Jittor spells the operators that join, split and slice."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("chunk unbind"),
    "cat": Binding("jt.concat([x, y], dim=dim)", aka="concat"),
    "stack": "jt.stack([x, y], dim=dim)",
    "split": Binding(refuses={"sections": [[1, -1]]}),
}
