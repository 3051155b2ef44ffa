"""How Jittor spells casts and conversions."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("numpy tolist item deepcopy"),
    **dict.fromkeys(("to/float", "to/half", "to/integer"), Binding("x.cast(dtype)", aka="cast")),
    "tensor": Binding("jt.array64(x)", aka="array"),
}
