"""What the second side remembers of its own tensors, calls and weights."""

from __future__ import annotations

import weakref
from collections import deque
from typing import Any, Callable, NamedTuple, Sequence

from ....model.partings import Gap, Parted
from .calls import Call
from .records import Part
from .window import Entry

MOST_USES = 64  # of one tensor, that are remembered
DEEPEST = 64  # calls in a row that are remembered while nothing has been compared

Order = Sequence[int]  # of the first side's axes, that gives the second's. Empty if it is the same


class Mark:
    """One tensor."""

    __slots__ = ("doubt", "flow", "is_loose", "is_view", "node", "number", "order", "token")

    def __init__(self, node: Node | None = None, number: int = 0) -> None:
        self.token = 0  # of the first side's tensor whose values it has, if there is one
        self.order: Order = ()
        self.node, self.number = node, number  # until then: the call that gave it, and which of its results it is
        self.doubt: Node | None = None  # the call that gave it another shape than the first side's has
        self.is_view = False
        self.is_loose = False  # it could not be read, so it may have drifted
        self.flow: Flow | None = None


class Flow:
    """The gradient of one result or weight."""

    __slots__ = ("gradient", "is_given", "is_spoiled", "order", "token", "users", "uses")

    def __init__(self) -> None:
        self.token = 0  # of the first side's tensor whose gradient it must be
        self.order: Order = ()
        self.users: deque[tuple[weakref.ref[Node], int]] = deque(maxlen=MOST_USES)  # each with the operand's position
        self.uses = 0
        self.gradient: Any = None  # once it has come
        self.is_given = False  # it is the first side's
        self.is_spoiled = False  # an earlier difference, or a draw, gives it other values

    def live_users(self) -> list[tuple[Node, int]]:
        """Return each call that has passed a gradient back to it, with its position among that call's operands."""
        found = [(reference(), position) for reference, position in self.users]
        return [(node, position) for node, position in found if node and node.has_gradient()]


class Node:
    """One call."""

    __slots__ = (
        "__weakref__", "autocast", "call", "depth", "flows", "gap", "is_counted", "is_paired", "is_settled",
        "is_unknown", "marks", "number", "partner", "results", "several", "step",
    )  # fmt: skip

    def __init__(self, call: Call, number: int, marks: list[Mark], step: int = 0) -> None:
        self.step = step
        self.call, self.number, self.marks = call, number, marks
        self.partner: Entry | None = None  # the first side's call of the same kind, on the same operands
        self.is_paired = False  # it has that call's results
        self.gap: Gap | None = None  # if it gave others, and may only be written in another way
        self.is_settled = False
        self.is_counted = False
        self.is_unknown = False  # it has drawn numbers, or used weights, that the first side has not
        self.results: list[tuple[str, Sequence[int]]] = []  # the dtype and shape of each
        self.several = False
        self.flows: list[Flow | None] = []  # of each result
        self.autocast = ""
        self.depth: int = 1 + max([each.depth for each in self.parents()], default=0)

    def data(self) -> list[int]:
        """Return the positions of its operands that are no weights."""
        return [position for position, is_weight in enumerate(self.call.weights) if not is_weight]

    def parents(self) -> list[Node]:
        return [each.node for each in self.marks if each.node and not each.node.is_settled]

    def unsettled(self) -> list[Node]:
        """Return this call and those that led to it, as far as nothing has been compared, earliest first."""
        found: dict[int, Node] = {}
        waiting = [self]
        while waiting:
            node = waiting.pop()
            if not node.is_settled and node.number not in found:
                found[node.number] = node
                waiting += node.parents()
        return [found[number] for number in sorted(found)]

    def forget_history(self) -> None:
        """Let go of the calls that led to this one, so that a long stretch takes no more memory than a short one."""
        self.is_unknown = any(each.is_unknown for each in self.unsettled())
        for position, mark in enumerate(self.marks):
            if mark.node:
                self.marks[position] = other = Mark()
                other.flow, other.is_loose = mark.flow, True
        self.depth = 1

    def release(self) -> None:
        """Let go of its tensors, once it need not be repeated."""
        self.call.drop_operands()
        self.marks, self.flows = [], []

    def has_gradient(self) -> bool:
        return any(each and each.gradient is not None for each in self.flows)

    def spoil_gradients(self) -> None:
        """Note that what it passes back cannot be like the first side's."""
        for mark in self.marks:
            if mark.flow:
                mark.flow.is_spoiled = True


class Link(NamedTuple):
    """A part of one of the second side's weights, and the first side's that it stands for."""

    weight: Weight
    part: Part
    token: int
    their_part: Part


class Weight:
    """One weight."""

    def __init__(self) -> None:
        self.mark = Mark()
        self.tensor: Callable[[], Any] = lambda: None
        self.links: list[Link] = []
        self.user: Node | None = None  # the latest
        self.slopes: Any = None  # the size of each element of its latest gradient, if an optimizer needs it
        self.objection: Parted | None = None  # to its latest gradient
        self.is_trained = False  # it needed a gradient when it was last used
        self.is_apart = False  # it has had a gradient that was not the first side's, so its optimizer's state differs
