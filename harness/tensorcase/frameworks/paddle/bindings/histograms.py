"""How Paddle spells histograms."""

from __future__ import annotations

from ...bindings import Binding, Table

TABLE: Table = {
    "histogram_bin_edges": Binding(keywords={"low": "min", "high": "max"}),
    # It takes edges only in a tuple.
    "histogramdd": (
        "paddle.histogramdd(x, bins if edges is None else tuple(edges), ranges=limits, weights=weight, density=density)"
    ),
}
