"""How torch spells the operators that join, split and slice."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

# Only `tensor_split` makes parts of unequal sizes from a number of parts, so the others refuse most such numbers.
TABLE: Table = {
    **usual("chunk tensor_split hsplit vsplit dsplit unbind narrow select unfold"),
    **{name: f"torch.{name}([x, y], dim=dim)" for name in ("cat", "stack")},
    **{name: f"torch.{name}([x, y])" for name in ("hstack", "vstack", "dstack", "column_stack")},
    "split": Binding(refuses={"sections": [[1, -1]]}),
}
