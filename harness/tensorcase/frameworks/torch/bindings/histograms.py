"""How torch spells histograms."""

from __future__ import annotations

from ...bindings import Binding, Table

TABLE: Table = {
    "histogram/edges": Binding(keywords={"limits": "range"}),
    "histogramdd": (
        "torch.histogramdd(x, bins if edges is None else list(edges), range=limits, weight=weight, density=density)"
    ),
}
