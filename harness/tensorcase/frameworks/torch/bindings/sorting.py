"""How torch spells sorting and the statistics of order."""

from __future__ import annotations

from ...bindings import Convention, Table, usual
from .reductions import ONE_AXIS, PAGE, with_indices

_QUANTILE = ONE_AXIS._replace(
    keywords={"q": "q=x.new_tensor(q) if isinstance(q, list) else q"},  # it takes several only as a tensor
    conventions={
        "ties_to_even": Convention(
            True, "Of two equally near elements, 'nearest' takes the one at an even index.", PAGE.format("quantile")
        )
    },
)

TABLE: Table = {
    **usual("sort argsort msort topk kthvalue mode"),
    **{
        f"{name}/stable": f"torch.{name}(x, stable=True, dim=dim, descending=descending)"
        for name in ("sort", "argsort")
    },
    "topk/unordered": (
        "values, indices = torch.topk(x, k, dim=dim, largest=largest, sorted=ordered); "
        "values.sort(dim)[0], indices.sort(dim)[0]"
    ),
    **{name: with_indices(name) for name in ("median", "nanmedian")},
    **dict.fromkeys(("quantile", "nanquantile"), _QUANTILE),
}
