"""Reductions, scans and sorting."""

from collections.abc import Sequence

from tensorcase.model.dtypes import INTEGERS
from tensorcase.operators.families.shorthand import function
from tensorcase.operators.specification import Specification

X = "x=real(*S)"
ALONG = f"{X}, dim=axis(S)"
KEPT = f"{ALONG}, keepdim=pick(False, True)"
NEAR_ONE = "x=tensor('U + 0.5', *S, repeats=True), dim=axis(S)"
RANKED = "x=real(*S1), dim=axis(S1), k=pick(1, (S1[dim] + 1) // 2, S1[dim])"
SELECTS = "exact selects"
MEDIAN = "np.median(x, dim, keepdims=keepdim)"


def reduction(name: str, numpy: str = "", traits: str = "", indices: Sequence[int] = ()) -> list[Specification]:
    """Specify a reduction along one axis, and over the whole operand. `numpy` is NumPy's name for it."""
    along = f"np.{numpy}(x, dim, keepdims=keepdim)" if numpy else None
    return [
        function(f"{name}(x, dim, keepdim=keepdim)", KEPT, traits, numpy=along, indices=indices),
        function(f"{name}(x)", X, traits, name=f"{name}/whole", numpy=numpy and f"np.{numpy}(x)"),
    ]


def extremum(name: str) -> list[Specification]:
    """Specify `max` or `min`, and the operators that are named after it."""
    index = f"np.arg{name}(x, dim).reshape(np.{name}(x, dim, keepdims=keepdim).shape)"
    with_index = f"np.{name}(x, dim, keepdims=keepdim), {index}"
    return [
        *reduction(name, name, SELECTS),
        function(f"{name}(x, dim, keepdim)", KEPT, SELECTS, name=f"{name}/indices", indices=[1], numpy=with_index),
        function(f"{name}(x)", X, SELECTS, name=f"{name}/all", numpy=f"np.{name}(x)"),
        function(f"a{name}(x, dim, keepdim)", KEPT, SELECTS, numpy=f"np.{name}(x, dim, keepdims=keepdim)"),
        function(f"arg{name}(x, dim, keepdim=keepdim)", KEPT, SELECTS, indices=[0], numpy=index),
        function(f"arg{name}(x)", X, SELECTS, name=f"arg{name}/whole", indices=[0], numpy=f"np.arg{name}(x)"),
        function(f"cum{name}(x, dim)", ALONG, SELECTS, indices=[1]),
    ]


def spread(name: str) -> Specification:
    """Specify `var` or `std` along one axis."""
    return function(
        f"{name}(x, dim, unbiased, keepdim)",
        f"{KEPT}, unbiased=pick(False, True)",
        numpy=f"np.{name}(x, dim, ddof=int(unbiased), keepdims=keepdim)",
    )


SPECIFICATIONS = [
    *reduction("sum", "sum"),
    *reduction("mean", "mean", "averages"),
    *reduction("nansum", "nansum"),
    *reduction("nanmean", "nanmean", "averages"),
    *reduction("all", "all", "exact"),
    *reduction("any", "any", "exact"),
    *extremum("max"),
    *extremum("min"),
    # With an even count, these take the lower middle value, and those named /mean the mean of the two.
    *reduction("median", "", SELECTS, indices=[1]),
    *reduction("nanmedian", "", SELECTS, indices=[1]),
    function("median(x, dim, keepdim)", KEPT, "selects casts", name="median/mean", numpy=MEDIAN),
    function("nanmedian(x, dim, keepdim)", KEPT, "selects", name="nanmedian/mean", numpy=MEDIAN),
    function("sum(x, [0, -1])", "x=real(*S2)", name="sum/axes", numpy="np.sum(x, (0, -1))"),
    function("mean(x, [0, -1])", "x=real(*S2)", name="mean/axes", numpy="np.mean(x, (0, -1))"),
    function("prod(x, dim)", ALONG, numpy="np.prod(x, dim)"),
    function("prod(x)", NEAR_ONE, name="prod/whole", numpy="np.prod(x)"),
    spread("var"),
    spread("std"),
    function("var(x, dim)", ALONG, "compound", name="var/biased", numpy="np.var(x, dim)"),
    function("std(x)", X, "compound", name="std/whole"),
    function("var_mean(x, dim)", ALONG),
    function("std_mean(x, dim)", ALONG),
    function("aminmax(x, dim=dim)", ALONG, SELECTS, numpy="np.min(x, dim), np.max(x, dim)"),
    function("logsumexp(x, dim, keepdim)", KEPT, numpy="np.logaddexp.reduce(x, dim, keepdims=keepdim)"),
    function("count_nonzero(x, dim)", ALONG, "exact", numpy="np.count_nonzero(x, dim)"),
    function(
        "norm(x, p, dim)", f"{ALONG}, p=pick(2, 1, inf, 3)", "selects compound", numpy="np.linalg.norm(x, p, dim)"
    ),
    function("norm(x, p, dim)", f"{ALONG}, p=pick(2, 1)", "compound", name="norm/p", numpy="np.linalg.norm(x, p, dim)"),
    function("linalg.vector_norm(x, p)", f"{X}, p=pick(2, 1, 0, -inf)", "selects compound"),
    function(
        "dist(x, y, p)",
        f"{X}, y=real(*broadcast(S)), p=pick(2, 1)",
        "compound",
        numpy="np.linalg.norm(np.ravel(x - y), p)",
    ),
    function("mode(x, dim)", "x=real(*S1), dim=axis(S1)", f"{SELECTS} by-device", indices=[1]),
    function("quantile(x, q, dim)", f"{ALONG}, q=pick(0.5, 0.25)", "selects casts", numpy="np.quantile(x, q, dim)"),
    function("nanquantile(x, 0.25, dim)", ALONG, "selects casts", numpy="np.quantile(x, 0.25, dim)"),
    function("trapezoid(x, dim=dim)", ALONG, "compound"),
    function("cumulative_trapezoid(x, dim=dim)", ALONG, "compound"),
    function("equal(x, y)", f"{X}, y=real(*S)"),
    function("allclose(x, y, atol=2.0)", f"{X}, y=real(*S)", dtypes=("float32", "float64")),
    function("cumsum(x, dim)", ALONG, numpy="np.cumsum(x, dim).reshape(x.shape)"),
    function("cumprod(x, dim)", ALONG, numpy="np.cumprod(x, dim).reshape(x.shape)"),
    function("logcumsumexp(x, dim)", ALONG, numpy="np.logaddexp.accumulate(x, dim)"),
    function("diff(x, 1, dim)", "x=real(*S1), dim=axis(S1)", numpy="np.diff(x, 1, dim)"),
    function("gradient(x, dim=dim)[0]", "x=real(*S1), dim=axis(S1)", "compound", numpy="np.gradient(x, axis=dim)"),
    function(
        "sort(x, dim, descending)",
        f"{ALONG}, descending=pick(False, True)",
        SELECTS,
        numpy="np.flip(np.sort(x, dim), dim) if descending else np.sort(x, dim)",
        indices=[1],
    ),
    function("sort(x, stable=True, dim=dim)", ALONG, "exact", name="sort/stable"),
    function("argsort(x, dim)", ALONG, SELECTS, indices=[0], numpy="np.argsort(x, dim).reshape(x.shape)"),
    function("msort(x)", "x=real(*S1)", SELECTS, numpy="np.sort(x, 0)"),
    function("topk(x, k, dim, largest)", f"{RANKED}, largest=pick(True, False)", SELECTS, indices=[1]),
    function("kthvalue(x, k, dim)", RANKED, SELECTS, indices=[1], numpy="np.sort(x, dim).take(k - 1, dim)"),
    function("unique(x, return_inverse=True, return_counts=True)", "x=real(*S1, grad=False)", numpy="np.unique(x)"),
    function("unique(x, dim=dim)", "x=real(*S1, grad=False), dim=axis(S1)", name="unique/axis"),
    function("unique_consecutive(x, return_counts=True)", "x=real(*S1, grad=False)"),
    function(
        "searchsorted(edges, x, right=right)",
        "edges=tensor('np.sort(8 * U)', *B, n, grad=False), x=positive(*B, m, grad=False), right=pick(False, True)",
    ),
    function(
        "bucketize(x, edges)",
        "x=positive(*S1, grad=False), edges=tensor('np.sort(8 * U)', n, grad=False)",
        numpy="np.searchsorted(edges, x)",
    ),
    function("isin(x, y)", "x=real(*S, grad=False), y=real(n, grad=False)", numpy="np.isin(x, y)"),
    function(
        "bincount(x, weights)",
        "x=index(n, below=5), weights=real(n, grad=False)",
        "casts",
        numpy="np.bincount(x, weights)",
    ),
    function("bincount(x)", "x=tensor('5 * U', n, repeats=True)", name="bincount/counts", dtypes=INTEGERS[:5]),
    function("histc(x, 4, -4, 4)", "x=real(*S1, grad=False)", "casts"),
]
