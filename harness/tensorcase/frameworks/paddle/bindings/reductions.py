"""How Paddle spells reductions, scans and sorting."""

from __future__ import annotations

from ...bindings import Table, renamed, usual

TABLE: Table = {
    **usual("""
        sum sum/whole mean mean/whole nansum nansum/whole nanmean nanmean/whole all all/whole any any/whole max
        max/whole amax argmax argmax/whole cummax min min/whole amin argmin argmin/whole cummin median/mean
        nanmedian/mean sum/axes mean/axes prod prod/whole var std std/whole logsumexp count_nonzero norm vector_norm
        dist mode quantile nanquantile allclose cumsum cumprod logcumsumexp diff sort argsort topk kthvalue unique
        unique_consecutive searchsorted bucketize isin bincount bincount/counts
    """),
    **renamed(equal="equal_all", histc="histogram"),
    "trapezoid": "paddle.trapezoid(x, axis=dim)",
    "cumulative_trapezoid": "paddle.cumulative_trapezoid(x, axis=dim)",
    "unique/axis": "paddle.unique(x, axis=dim)",
}
