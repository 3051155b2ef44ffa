"""How Paddle spells the operators that join, split and slice."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual
from .shapes import DOCS

_COUNTS_PARTS = Convention(
    True, "One number says how many parts of equal size there are, not how large each is.", f"{DOCS}/split_en.html"
)

# Its `chunk` refuses a number of parts that does not divide the axis.
TABLE: Table = {
    **usual("chunk tensor_split hsplit vsplit dsplit unbind unstack narrow slice strided_slice crop unfold"),
    "cat": Binding("paddle.concat([x, y], axis=dim)", aka="concat"),
    "stack": "paddle.stack([x, y], axis=dim)",
    **{name: f"paddle.{name}([x, y])" for name in ("hstack", "vstack", "dstack", "column_stack")},
    "split": Binding(conventions={"counts_parts": _COUNTS_PARTS}),
}
