"""Indexing and assignment."""

from tensorcase.operators.families.shorthand import function, functional, method, syntax
from tensorcase.operators.specification import Specification

ALONG = "x=real(*S1), dim=axis(S1)"
ROWS = f"{ALONG}, i=index(k, below=S1[dim])"
DISTINCT_ROWS = f"{ALONG}, i=index((S1[dim] + 1) // 2, below=S1[dim], unique=True)"
SPREAD = f"{ALONG}, i=index(*put(S1, dim, k), below=S1[dim])"
HALF = "half=(S1[-1] + 1) // 2"
DISTINCT = f"x=real(*S1), {HALF}, i=index(*S1[:-1], half, below=S1[-1], unique=True), y=real(*S1[:-1], half)"
WIDE = "narrow=False"  # as an index in brackets, uint8 is a mask


def getitem(variant: str, arguments: str, source: str) -> Specification:
    """Specify a read with brackets, which NumPy defines."""
    return syntax(source, arguments, "exact", name=f"getitem/{variant}", numpy=source)


def setitem(variant: str, arguments: str, source: str) -> Specification:
    """Specify a write with brackets, which NumPy defines."""
    return syntax(source, arguments, "exact assigns", name=f"setitem/{variant}", numpy=f"x = x.copy(); {source}")


SPECIFICATIONS = [
    getitem("integer", "x=real(*S2), i=pick(0, -1)", "x[:, i]"),
    getitem("slice", "x=real(*S1), start=pick(0, 1, -2), step=pick(1, 2, -1)", "x[..., start::step]"),
    getitem("index", f"x=real(*S1), i=index(*B, k, below=S1[0], signed=True, {WIDE})", "x[i]"),
    getitem("inner", f"x=real(*S2), i=index(k, below=S2[-1], {WIDE})", "x[..., i]"),
    getitem("pair", f"x=real(*S2), i=index(k, below=S2[0], {WIDE}), j=index(k, below=S2[1], {WIDE})", "x[i, j]"),
    getitem("list", "x=real(*S1), i=pick([0], [0, -1, 0])", "x[..., i]"),
    getitem("mask", "x=real(*S1), m=mask(*S1[: pick(9, 1)], dtypes=['bool'])", "x[m]"),
    setitem("integer", "x=real(*S2), y=real(*broadcast(S2[1:]), scalar=True)", "x[-1] = y"),
    setitem("slice", "x=real(*S1), y=real(*broadcast(put(S1, -1, (S1[-1] + 1) // 2)), scalar=True)", "x[..., ::2] = y"),
    setitem(
        "index",
        f"x=real(*S1), half=(S1[0] + 1) // 2, i=index(half, below=S1[0], unique=True, {WIDE}), "
        "y=real(*broadcast(put(S1, 0, half)), scalar=True)",
        "x[i] = y",
    ),
    setitem(
        "inner",
        f"x=real(*S1), {HALF}, i=index(half, below=S1[-1], unique=True, {WIDE}), y=real(*S1[:-1], half, scalar=True)",
        "x[..., i] = y",
    ),
    setitem("mask", "x=real(*S1), m=mask(*S1, dtypes=['bool']), y=real(scalar=True)", "x[m] = y"),
    setitem("row-mask", "x=real(*S2), m=mask(S2[0], dtypes=['bool']), y=real(*S2[1:], scalar=True)", "x[m] = y"),
    setitem("masked-update", "x=real(*S1), m=mask(*S1, dtypes=['bool']), y=real(*S1)", "x[m] = y[m]"),
    function("index_select(x, dim, i)", ROWS, "exact", numpy="x.take(i, dim)"),
    function("gather(x, i, dim)", ROWS, "exact", name="gather/rows", numpy="x.take(i, dim)"),
    function("gather(x, dim, i)", SPREAD, "exact", numpy="np.take_along_axis(x, i, dim)"),
    function("take_along_dim(x, i, dim)", SPREAD, "exact", numpy="np.take_along_axis(x, i, dim)"),
    function("take(x, i)", "x=real(*S1), i=index(*B, k, below=prod(S1), signed=True)", "exact", numpy="x.take(i)"),
    function("gather_nd(x, i)", "x=real(*S2), i=index(k, 2, below=min(S2[:2]))", "exact", numpy="x[tuple(i.T)]"),
    function(
        "index_sample(x, i)", "x=real(m, n), i=index(m, k, below=n)", "exact", numpy="np.take_along_axis(x, i, 1)"
    ),
    function(
        "multiplex([x, y], i)",
        "x=real(m, n), y=real(m, n), i=tensor('np.round(U)', m, 1, dtypes=['int32', 'int64'])",
        "exact",
        numpy="np.where(i, y, x)",
    ),
    function(
        "masked_select(x, m)", "x=real(*S), m=mask(*broadcast(S))", "exact", numpy="x[np.broadcast_to(m, x.shape)]"
    ),
    method(
        "masked_fill(m, y)",
        "x=real(*S), m=mask(*broadcast(S)), y=pick(2, 0)",
        "exact stores",
        numpy="np.where(m, y, x)",
    ),
    method("masked_fill(m, y)", "x=real(*S), m=mask(*S), y=real()", "exact stores", name="masked_fill/tensor"),
    method("masked_scatter(m, y)", "x=real(*S1), m=mask(*broadcast(S1)), y=real(*S1)", "exact stores"),
    function("nonzero(x)", "x=real(*S1, grad=False)", "exact", numpy="np.argwhere(x)"),
    function("argwhere(x)", "x=real(*S1, grad=False)", "exact", numpy="np.argwhere(x)"),
    function("scatter(x, -1, i, y)", DISTINCT, "exact stores", numpy="x = x.copy(); np.put_along_axis(x, i, y, -1); x"),
    function("scatter_add(x, dim, i, y)", f"{SPREAD}, y=real(*put(S1, dim, k))", "stores"),
    function(
        "scatter_reduce(x, dim, i, y, how, include_self=own)",
        f"{SPREAD}, y=real(*put(S1, dim, k)), how=pick('sum', 'prod', 'mean', 'amax', 'amin'), own=pick(True, False)",
        "selects truncates stores",
    ),
    function(
        "put_along_axis(x, i, y, dim, how)",
        f"{SPREAD}, y=real(*put(S1, dim, k)), how=pick('add', 'mul', 'mean', 'amax')",
        "selects truncates stores",
        name="put_along_axis/reduce",
    ),
    function(
        "scatter(x, i, y, overwrite)",
        "x=real(*S1), half=(S1[0] + 1) // 2, i=index(half, below=S1[0], unique=True), y=real(half, *S1[1:]), "
        "overwrite=pick(True, False)",
        "stores",
        name="scatter/rows",
        numpy="x = x.copy(); x[i] = y",
    ),
    function("scatter_nd_add(x, i, y)", "x=real(*S2), i=index(k, 1, below=S2[0]), y=real(k, *S2[1:])", "stores"),
    function("scatter_nd(i, y, [4, 2])", "y=real(k, 2), i=index(k, 1, below=4)"),
    function("index_add(x, dim, i, y)", f"{ROWS}, y=real(*put(S1, dim, k))", "stores"),
    function("index_copy(x, dim, i, y)", f"{DISTINCT_ROWS}, y=real(*put(S1, dim, (S1[dim] + 1) // 2))", "exact stores"),
    function("index_fill(x, dim, i, 2)", ROWS, "exact"),
    function(
        "index_reduce(x, dim, i, y, how)",
        f"{ROWS}, y=real(*put(S1, dim, k)), how=pick('prod', 'mean', 'amax')",
        "selects truncates stores",
    ),
    function(
        "index_put(x, (i,), y, accumulate)",
        f"x=real(*S1), accumulate=pick(False, True), half=(S1[0] + 1) // 2, "
        f"i=index(half, below=S1[0], unique=not accumulate, {WIDE}), y=real(*broadcast(put(S1, 0, half)))",
        "stores",
    ),
    method("put(i, y, True)", "x=real(*S1), i=index(k, below=prod(S1)), y=real(k)", "stores"),
    function("select_scatter(x, y, 0, 0)", "x=real(*S2), y=real(*S2[1:])", "exact stores"),
    function(
        "slice_scatter(x, y, 0, 0, len(x), 2)",
        "x=real(*S1), y=real((S1[0] + 1) // 2, *S1[1:])",
        "exact stores",
        numpy="x = x.copy(); x[::2] = y",
    ),
    function("diagonal_scatter(x, y)", "x=real(m, n), y=real(min(m, n))", "exact stores"),
    method("fill_(2)", "x=real(*S)", "exact assigns", name="fill", numpy="np.full_like(x, 2)"),
    method("zero_()", "x=real(*S)", "exact assigns", name="zero", numpy="np.zeros_like(x)"),
    method("fill_diagonal_(2)", "x=real(m, n)", "exact assigns", name="fill_diagonal"),
    method(
        "copy_(y)",
        "x=real(*S), y=real(*broadcast(S))",
        "exact assigns",
        name="copy",
        numpy="np.broadcast_to(y, x.shape)",
    ),
    function("assign(y, x)", "x=real(*S), y=real(*S, grad=False)", "exact assigns", numpy="np.array(y)"),
    functional("embedding(i, table)", "table=real(m, n), i=index(*B, k, below=m)", "exact", numpy="table[i]"),
    functional(
        "embedding_bag(i, table, mode=mode)",
        "table=real(m, n), i=index(b, k, below=m), mode=pick('sum', 'mean', 'max')",
        "selects",
        numpy="getattr(np, mode)(table[i], 1)",
    ),
    functional(
        "embedding_bag(i, table, mode='sum', per_sample_weights=weights)",
        "table=real(m, n), i=index(b, k, below=m), weights=real(b, k)",
        name="embedding_bag/weighted",
    ),
    functional("one_hot(i, 5)", "i=index(*S1, below=5)", "exact", dtypes=["float32"], numpy="np.eye(5)[i]"),
    *(
        function(
            f"geometric.segment_{name}(x, i)",
            "x=real(m, n), i=tensor('np.floor(np.sort(U) * 2)', m, dtypes=['int64', 'int32'])",
            "selects truncates",
        )
        for name in ("sum", "mean", "max")
    ),
]
