"""How torch spells reductions, scans and sorting."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = usual("""
    sum sum/whole mean mean/whole nansum nansum/whole nanmean nanmean/whole all all/whole any any/whole max/indices
    max/all amax argmax argmax/whole cummax min/indices min/all amin argmin argmin/whole cummin median median/whole
    nanmedian nanmedian/whole sum/axes mean/axes prod prod/whole var std std/whole var_mean std_mean aminmax
    logsumexp count_nonzero norm vector_norm dist mode quantile nanquantile trapezoid cumulative_trapezoid equal
    allclose cumsum cumprod logcumsumexp diff gradient sort sort/stable argsort msort topk kthvalue unique
    unique/axis unique_consecutive searchsorted bucketize isin bincount bincount/counts histc
""")
