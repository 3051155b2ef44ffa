"""How Paddle spells sorting and the statistics of order."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual
from .reductions import PAGE


def _medians(name: str, binding: Binding) -> Table:
    """Return the bindings of one function's two modes."""
    page = PAGE.format(name)
    averages = Convention(True, "Unless its mode is 'min', it gives the mean of two middle values.", page)
    with_indices = Convention(True, "In the mode 'min' and along one axis, it returns the indices too.", page)
    return {
        f"{name}/mean": binding._replace(conventions={"averages": averages}),
        name: binding._replace(
            spelling=f"paddle.{name}(x, axis=dim, keepdim=keepdim, mode='min')",
            conventions={"with_indices": with_indices},
        ),
    }


TABLE: Table = {
    **usual("argsort kthvalue mode quantile nanquantile"),
    "topk": Binding(refuses={"k": [0]}),
    "sort": Binding(
        conventions={"with_indices": Convention(False, "It returns only the sorted values.", PAGE.format("sort"))}
    ),
    "argsort/stable": "paddle.argsort(x, axis=dim, descending=descending, stable=True)",
    "topk/unordered": (
        "values, indices = paddle.topk(x, k, axis=dim, largest=largest, sorted=ordered); "
        "values.sort(dim), indices.sort(dim)"
    ),
    **_medians("median", Binding(refuses={"dim": [[0], [0, -1], [-1, -2], [0, 1, 2]]})),  # it takes no list of axes
    **_medians("nanmedian", Binding()),
}
