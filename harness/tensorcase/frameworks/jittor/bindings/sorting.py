"""How Jittor spells sorting and the statistics of order."""

from __future__ import annotations

from ...bindings import Binding, Table, usual
from .reductions import ONE_AXIS

TABLE: Table = {
    **usual("sort topk kthvalue"),
    "argsort": Binding("jt.argsort(x, dim, descending)[0]", lacks="stable"),  # it returns the values too
    "sort/stable": "jt.sort(x, dim=dim, descending=descending, stable=True)",
    "median": ONE_AXIS,
}
