"""What every part of the second side works with."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ....engine.tolerance import EPS
from ....frameworks.steering import BATCH, Steering
from ....model import call_kinds
from ..request import Role
from .agreement import Allowance, Judge, count
from .calls import Call
from .marks import Marks
from .nodes import Mark, Order
from .reporter import Reporter
from .window import Window

PRODUCTS = re.compile(r"conv|linear|mat|mm|attention|lstm|gru|rnn|einsum|compiled")  # a GPU may do these in TF32


class Context(NamedTuple):
    """The second side's tools and records."""

    steering: Steering
    side: Role
    window: Window
    reporter: Reporter
    judge: Judge
    marks: Marks[Mark]

    def allowance(self, call: Call, dtype: str, other: str, *, is_one_call: bool, terms: int = 1) -> Allowance:
        """Return what rounding may do to an answer of a call, or of a stretch that ends in it."""
        is_same_code = is_one_call and not (self.side.is_port or call.callee.owner)
        on_gpu = bool(call.operands) and dtype == "float32" and bool(self.window.has_gpu)
        tf32 = on_gpu and (not is_one_call or bool(PRODUCTS.search(call.kind)))
        return Allowance.of(dtype, other, is_same_code=is_same_code, terms=terms, tf32=tf32)

    def is_view(self, call: Call, tensor: Any) -> bool:
        """Whether a result may share its memory with an operand, or with the array that it was made from."""
        return self.steering.share_memory(tensor, call.operands[0]) if call.operands else call.kind in ("tensor", BATCH)

    def adopt(self, tensor: Any, mark: Mark, token: int, order: Order, values: Any = None) -> Any:
        """Make a tensor the first side's, and return it, or a copy for which the mark then stands, if it is a view.

        Without `values`, it has them already.
        """
        if values is not None and mark.is_view:
            tensor, mark.is_view = self.steering.replaced(tensor, values), False
        elif values is not None:
            self.steering.overwrite(tensor, values)
        mark.token, mark.order, mark.node, mark.is_loose = token, order, None, False
        return tensor


def terms_of(call: Call, size: int) -> int:
    """Return the most values that a call may sum into one element of an answer of this size."""
    largest = max(map(count, call.shapes), default=1)
    return max(1, largest if call_kinds.ACCUMULATES.search(call.kind) or call.callee.owner else largest // max(1, size))


def is_float(dtype: str) -> bool:
    return dtype in EPS
