"""Reductions, scans and sorting."""

from typing import Any

from tensorcase.model.dtypes import INTEGERS
from tensorcase.operators.families.spelling import ALL_THREE, TWO, function
from tensorcase.operators.specification import Operator, operator

X = "x=real(*S)"
ALONG = f"{X}, dim=axis(S)"
KEPT = f"{ALONG}, keepdim=pick(False, True)"
NEAR_ONE = "x=tensor('U + 0.5', *S, repeats=True), dim=axis(S)"
RANKED = "x=real(*S1), dim=axis(S1), k=pick(1, (S1[dim] + 1) // 2, S1[dim])"
SELECTS = "exact selects"
MEDIAN = "np.median(x, dim, keepdims=keepdim)"


def reduction(name: str, frameworks: str, numpy: str = "", traits: str = "", **more: Any) -> list[Operator]:
    """Along one axis, and over the whole operand."""
    along = more.pop("along", f"np.{numpy}(x, dim, keepdims=keepdim)" if numpy else None)
    whole = {key: more[key] for key in ("dtypes",) if key in more}
    if "jittor" in frameworks:
        more.setdefault("jittor", f"jt.{name}(x, dim, keepdims=keepdim)")
    return [
        function(f"{name}(x, dim, keepdim=keepdim)", frameworks, KEPT, traits, numpy=along, **more),
        function(f"{name}(x)", frameworks, X, traits, name=f"{name}/whole", numpy=numpy and f"np.{numpy}(x)", **whole),
    ]


def extremum(name: str) -> list[Operator]:
    index = f"np.arg{name}(x, dim).reshape(np.{name}(x, dim, keepdims=keepdim).shape)"
    with_index = f"np.{name}(x, dim, keepdims=keepdim), {index}"
    return [
        *reduction(name, "paddle jittor", name, SELECTS),
        function(
            f"{name}(x, dim, keepdim)", "torch", KEPT, SELECTS, name=f"{name}/indices", indices=[1], numpy=with_index
        ),
        function(f"{name}(x)", "torch", X, SELECTS, name=f"{name}/all", numpy=f"np.{name}(x)"),
        function(f"a{name}(x, dim, keepdim)", TWO, KEPT, SELECTS, numpy=f"np.{name}(x, dim, keepdims=keepdim)"),
        *reduction(
            f"arg{name}",
            TWO,
            "",
            SELECTS,
            indices=[0],
            along=index,
            jittor=f"jt.arg{name}(x, dim, keepdim)[0]",
        )[:1],
        function(f"arg{name}(x)", TWO, X, SELECTS, name=f"arg{name}/whole", indices=[0], numpy=f"np.arg{name}(x)"),
        function(f"cum{name}(x, dim)", TWO, ALONG, SELECTS, indices=[1]),
    ]


def spread(name: str) -> Operator:
    return function(
        f"{name}(x, dim, unbiased, keepdim)",
        TWO,
        f"{KEPT}, unbiased=pick(False, True)",
        numpy=f"np.{name}(x, dim, ddof=int(unbiased), keepdims=keepdim)",
    )


OPERATORS = [
    *reduction("sum", ALL_THREE, "sum"),
    *reduction("mean", ALL_THREE, "mean", "averages"),
    *reduction("nansum", TWO, "nansum"),
    *reduction("nanmean", TWO, "nanmean", "averages"),
    *reduction("all", TWO, "all", "exact", jittor="jt.all(x, dim)"),
    *reduction("any", TWO, "any", "exact", jittor="jt.any(x, dim)"),
    *extremum("max"),
    *extremum("min"),
    # With an even count, torch takes the lower middle value and Paddle the mean of the two.
    *reduction("median", "torch", "", SELECTS, indices=[1]),
    *reduction("nanmedian", "torch", "", SELECTS, indices=[1]),
    function("median(x, dim, keepdim)", "paddle", KEPT, "selects casts", name="median/mean", numpy=MEDIAN),
    function("nanmedian(x, dim, keepdim)", "paddle", KEPT, "selects", name="nanmedian/mean", numpy=MEDIAN),
    function("sum(x, [0, -1])", ALL_THREE, "x=real(*S2)", name="sum/axes", numpy="np.sum(x, (0, -1))"),
    function("mean(x, [0, -1])", ALL_THREE, "x=real(*S2)", name="mean/axes", numpy="np.mean(x, (0, -1))"),
    function("prod(x, dim)", ALL_THREE, ALONG, numpy="np.prod(x, dim)"),
    function("prod(x)", ALL_THREE, NEAR_ONE, name="prod/whole", numpy="np.prod(x)"),
    spread("var"),
    spread("std"),
    function("var(x, dim)", "jittor", ALONG, "compound", name="var/biased", numpy="np.var(x, dim)"),
    function("std(x)", ALL_THREE, X, "compound", name="std/whole"),
    function("var_mean(x, dim)", "torch", ALONG),
    function("std_mean(x, dim)", "torch", ALONG),
    function("aminmax(x, dim=dim)", "torch", ALONG, SELECTS, numpy="np.min(x, dim), np.max(x, dim)"),
    function(
        "logsumexp(x, dim, keepdim)",
        TWO,
        KEPT,
        numpy="np.logaddexp.reduce(x, dim, keepdims=keepdim)",
        jittor="nn.logsumexp(x, dim, keepdim)",
    ),
    function("count_nonzero(x, dim)", TWO, ALONG, "exact", numpy="np.count_nonzero(x, dim)"),
    function(
        "norm(x, p, dim)", TWO, f"{ALONG}, p=pick(2, 1, inf, 3)", "selects compound", numpy="np.linalg.norm(x, p, dim)"
    ),
    function(
        "norm(x, p, dim)",
        "jittor",
        f"{ALONG}, p=pick(2, 1)",
        "compound",
        name="norm/p",
        numpy="np.linalg.norm(x, p, dim)",
    ),
    function("linalg.vector_norm(x, p)", TWO, f"{X}, p=pick(2, 1, 0, -inf)", "selects compound"),
    function(
        "dist(x, y, p)",
        TWO,
        f"{X}, y=real(*broadcast(S)), p=pick(2, 1)",
        "compound",
        numpy="np.linalg.norm(np.ravel(x - y), p)",
    ),
    function("mode(x, dim)", TWO, "x=real(*S1), dim=axis(S1)", f"{SELECTS} by-device", indices=[1]),
    function(
        "quantile(x, q, dim)", TWO, f"{ALONG}, q=pick(0.5, 0.25)", "selects casts", numpy="np.quantile(x, q, dim)"
    ),
    function("nanquantile(x, 0.25, dim)", TWO, ALONG, "selects casts", numpy="np.quantile(x, 0.25, dim)"),
    function("trapezoid(x, dim=dim)", "torch", ALONG, "compound", paddle="paddle.trapezoid(x, axis=dim)"),
    function(
        "cumulative_trapezoid(x, dim=dim)",
        "torch",
        ALONG,
        "compound",
        paddle="paddle.cumulative_trapezoid(x, axis=dim)",
    ),
    function("equal(x, y)", "torch", f"{X}, y=real(*S)", paddle="paddle.equal_all(x, y)", aka={"paddle": "equal_all"}),
    function("allclose(x, y, atol=2.0)", TWO, f"{X}, y=real(*S)", dtypes=("float32", "float64")),
    function("cumsum(x, dim)", ALL_THREE, ALONG, numpy="np.cumsum(x, dim).reshape(x.shape)"),
    function("cumprod(x, dim)", ALL_THREE, ALONG, numpy="np.cumprod(x, dim).reshape(x.shape)"),
    function("logcumsumexp(x, dim)", TWO, ALONG, numpy="np.logaddexp.accumulate(x, dim)"),
    function("diff(x, 1, dim)", TWO, "x=real(*S1), dim=axis(S1)", numpy="np.diff(x, 1, dim)"),
    function(
        "gradient(x, dim=dim)[0]", "torch", "x=real(*S1), dim=axis(S1)", "compound", numpy="np.gradient(x, axis=dim)"
    ),
    operator(
        "sort",
        f"{ALONG}, descending=pick(False, True)",
        SELECTS,
        torch="torch.sort(x, dim, descending)",
        paddle="paddle.sort(x, dim, descending)",
        jittor="jt.sort(x, dim, descending)",
        numpy="np.flip(np.sort(x, dim), dim) if descending else np.sort(x, dim)",
        indices=[1],
    ),
    function("sort(x, stable=True, dim=dim)", "torch", ALONG, "exact", name="sort/stable"),
    function(
        "argsort(x, dim)",
        TWO,
        ALONG,
        SELECTS,
        indices=[0],
        numpy="np.argsort(x, dim).reshape(x.shape)",
        jittor="jt.argsort(x, dim)[0]",
    ),
    function("msort(x)", "torch", "x=real(*S1)", SELECTS, numpy="np.sort(x, 0)"),
    function("topk(x, k, dim, largest)", ALL_THREE, f"{RANKED}, largest=pick(True, False)", SELECTS, indices=[1]),
    function("kthvalue(x, k, dim)", ALL_THREE, RANKED, SELECTS, indices=[1], numpy="np.sort(x, dim).take(k - 1, dim)"),
    function(
        "unique(x, return_inverse=True, return_counts=True)",
        TWO,
        "x=real(*S1, grad=False)",
        jittor="jt.unique(x)",
        numpy="np.unique(x)",
    ),
    function(
        "unique(x, dim=dim)",
        "torch",
        "x=real(*S1, grad=False), dim=axis(S1)",
        name="unique/axis",
        paddle="paddle.unique(x, axis=dim)",
    ),
    function("unique_consecutive(x, return_counts=True)", TWO, "x=real(*S1, grad=False)"),
    function(
        "searchsorted(edges, x, right=right)",
        ALL_THREE,
        "edges=tensor('np.sort(8 * U)', *B, n, grad=False), x=positive(*B, m, grad=False), right=pick(False, True)",
    ),
    function(
        "bucketize(x, edges)",
        TWO,
        "x=positive(*S1, grad=False), edges=tensor('np.sort(8 * U)', n, grad=False)",
        numpy="np.searchsorted(edges, x)",
    ),
    function("isin(x, y)", TWO, "x=real(*S, grad=False), y=real(n, grad=False)", numpy="np.isin(x, y)"),
    function(
        "bincount(x, weights)",
        TWO,
        "x=index(n, below=5), weights=real(n, grad=False)",
        "casts",
        numpy="np.bincount(x, weights)",
    ),
    function("bincount(x)", TWO, "x=tensor('5 * U', n, repeats=True)", name="bincount/counts", dtypes=INTEGERS[:5]),
    function(
        "histc(x, 4, -4, 4)",
        "torch",
        "x=real(*S1, grad=False)",
        "casts",
        paddle="paddle.histogram(x, 4, -4, 4)",
        aka={"paddle": "histogram"},
    ),
]
