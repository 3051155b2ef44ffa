"""Indexing and assignment."""

from typing import Any

from tensorcase.operators.families.spelling import ALL_THREE, TWO, function, functional, method
from tensorcase.operators.specification import Operator, operator

ALONG = "x=real(*S1), dim=axis(S1)"
ROWS = f"{ALONG}, i=index(k, below=S1[dim])"
DISTINCT_ROWS = f"{ALONG}, i=index((S1[dim] + 1) // 2, below=S1[dim], unique=True)"
SPREAD = f"{ALONG}, i=index(*put(S1, dim, k), below=S1[dim])"
HALF = "half=(S1[-1] + 1) // 2"
DISTINCT = f"x=real(*S1), {HALF}, i=index(*S1[:-1], half, below=S1[-1], unique=True), y=real(*S1[:-1], half)"
WIDE = "narrow=False"  # as an index in brackets, uint8 is a mask


def shared(name: str, arguments: str, spelling: str, traits: str = "exact", **more: Any) -> Operator:
    """Python's own syntax, which NumPy defines."""
    numpy = f"x = x.copy(); {spelling}" if "assigns" in traits else spelling
    return operator(name, arguments, traits, **{**dict.fromkeys(ALL_THREE.split(), spelling), "numpy": numpy, **more})


def assignment(variant: str, arguments: str, spelling: str) -> Operator:
    return shared(f"setitem/{variant}", arguments, spelling, "exact assigns")


OPERATORS = [
    shared("getitem/integer", "x=real(*S2), i=pick(0, -1)", "x[:, i]"),
    shared("getitem/slice", "x=real(*S1), start=pick(0, 1, -2), step=pick(1, 2, -1)", "x[..., start::step]"),
    shared("getitem/index", f"x=real(*S1), i=index(*B, k, below=S1[0], signed=True, {WIDE})", "x[i]"),
    shared("getitem/inner", f"x=real(*S2), i=index(k, below=S2[-1], {WIDE})", "x[..., i]"),
    shared("getitem/pair", f"x=real(*S2), i=index(k, below=S2[0], {WIDE}), j=index(k, below=S2[1], {WIDE})", "x[i, j]"),
    shared("getitem/list", "x=real(*S1), i=pick([0], [0, -1, 0])", "x[..., i]"),
    shared("getitem/mask", "x=real(*S1), m=mask(*S1[: pick(9, 1)], dtypes=['bool'])", "x[m]"),
    assignment("integer", "x=real(*S2), y=real(*broadcast(S2[1:]), scalar=True)", "x[-1] = y"),
    assignment(
        "slice", "x=real(*S1), y=real(*broadcast(put(S1, -1, (S1[-1] + 1) // 2)), scalar=True)", "x[..., ::2] = y"
    ),
    assignment(
        "index",
        f"x=real(*S1), half=(S1[0] + 1) // 2, i=index(half, below=S1[0], unique=True, {WIDE}), "
        "y=real(*broadcast(put(S1, 0, half)), scalar=True)",
        "x[i] = y",
    ),
    assignment(
        "inner",
        f"x=real(*S1), {HALF}, i=index(half, below=S1[-1], unique=True, {WIDE}), y=real(*S1[:-1], half, scalar=True)",
        "x[..., i] = y",
    ),
    assignment("mask", "x=real(*S1), m=mask(*S1, dtypes=['bool']), y=real(scalar=True)", "x[m] = y"),
    assignment("row-mask", "x=real(*S2), m=mask(S2[0], dtypes=['bool']), y=real(*S2[1:], scalar=True)", "x[m] = y"),
    assignment("masked-update", "x=real(*S1), m=mask(*S1, dtypes=['bool']), y=real(*S1)", "x[m] = y[m]"),
    function(
        "index_select(x, dim, i)",
        "torch jittor",
        ROWS,
        "exact",
        paddle="paddle.index_select(x, i, dim)",
        numpy="x.take(i, dim)",
    ),
    function("gather(x, i, dim)", "paddle", ROWS, "exact", name="gather/rows", numpy="x.take(i, dim)"),
    function("gather(x, dim, i)", "torch jittor", SPREAD, "exact", numpy="np.take_along_axis(x, i, dim)"),
    function(
        "take_along_dim(x, i, dim)",
        "torch",
        SPREAD,
        "exact",
        paddle="paddle.take_along_axis(x, i, dim)",
        numpy="np.take_along_axis(x, i, dim)",
        aka={"paddle": "take_along_axis"},
    ),
    function("take(x, i)", TWO, "x=real(*S1), i=index(*B, k, below=prod(S1), signed=True)", "exact", numpy="x.take(i)"),
    function(
        "gather_nd(x, i)", "paddle", "x=real(*S2), i=index(k, 2, below=min(S2[:2]))", "exact", numpy="x[tuple(i.T)]"
    ),
    function(
        "index_sample(x, i)",
        "paddle",
        "x=real(m, n), i=index(m, k, below=n)",
        "exact",
        numpy="np.take_along_axis(x, i, 1)",
    ),
    function(
        "multiplex([x, y], i)",
        "paddle",
        "x=real(m, n), y=real(m, n), i=tensor('np.round(U)', m, 1, dtypes=['int32', 'int64'])",
        "exact",
        numpy="np.where(i, y, x)",
    ),
    function(
        "masked_select(x, m)", TWO, "x=real(*S), m=mask(*broadcast(S))", "exact", numpy="x[np.broadcast_to(m, x.shape)]"
    ),
    method(
        "masked_fill(m, y)",
        ALL_THREE,
        "x=real(*S), m=mask(*broadcast(S)), y=pick(2, 0)",
        "exact stores",
        numpy="np.where(m, y, x)",
    ),
    method("masked_fill(m, y)", TWO, "x=real(*S), m=mask(*S), y=real()", "exact stores", name="masked_fill/tensor"),
    method("masked_scatter(m, y)", TWO, "x=real(*S1), m=mask(*broadcast(S1)), y=real(*S1)", "exact stores"),
    function("nonzero(x)", ALL_THREE, "x=real(*S1, grad=False)", "exact", numpy="np.argwhere(x)"),
    function("argwhere(x)", "torch", "x=real(*S1, grad=False)", "exact", numpy="np.argwhere(x)"),
    function(
        "scatter(x, -1, i, y)",
        "torch",
        DISTINCT,
        "exact stores",
        jittor="jt.scatter(x, x.ndim - 1, i, y)",
        paddle="paddle.put_along_axis(x, i, y, -1)",
        numpy="x = x.copy(); np.put_along_axis(x, i, y, -1); x",
        aka={"paddle": "put_along_axis"},
    ),
    function(
        "scatter_add(x, dim, i, y)",
        "torch",
        f"{SPREAD}, y=real(*put(S1, dim, k))",
        "stores",
        jittor="jt.scatter(x, dim % x.ndim, i, y, 'add')",
    ),
    function(
        "scatter_reduce(x, dim, i, y, how, include_self=own)",
        "torch",
        f"{SPREAD}, y=real(*put(S1, dim, k)), how=pick('sum', 'prod', 'mean', 'amax', 'amin'), own=pick(True, False)",
        "selects truncates stores",
    ),
    function(
        "put_along_axis(x, i, y, dim, how)",
        "paddle",
        f"{SPREAD}, y=real(*put(S1, dim, k)), how=pick('add', 'mul', 'mean', 'amax')",
        "selects truncates stores",
        name="put_along_axis/reduce",
    ),
    function(
        "scatter(x, i, y, overwrite)",
        "paddle",
        "x=real(*S1), half=(S1[0] + 1) // 2, i=index(half, below=S1[0], unique=True), y=real(half, *S1[1:]), "
        "overwrite=pick(True, False)",
        "stores",
        name="scatter/rows",
        numpy="x = x.copy(); x[i] = y",
    ),
    function(
        "scatter_nd_add(x, i, y)", "paddle", "x=real(*S2), i=index(k, 1, below=S2[0]), y=real(k, *S2[1:])", "stores"
    ),
    function("scatter_nd(i, y, [4, 2])", "paddle", "y=real(k, 2), i=index(k, 1, below=4)"),
    function(
        "index_add(x, dim, i, y)",
        "torch",
        f"{ROWS}, y=real(*put(S1, dim, k))",
        "stores",
        paddle="paddle.index_add(x, i, dim, y)",
    ),
    function(
        "index_copy(x, dim, i, y)",
        "torch",
        f"{DISTINCT_ROWS}, y=real(*put(S1, dim, (S1[dim] + 1) // 2))",
        "exact stores",
    ),
    function("index_fill(x, dim, i, 2)", "torch", ROWS, "exact", paddle="paddle.index_fill(x, i, dim, 2)"),
    function(
        "index_reduce(x, dim, i, y, how)",
        "torch",
        f"{ROWS}, y=real(*put(S1, dim, k)), how=pick('prod', 'mean', 'amax')",
        "selects truncates stores",
    ),
    function(
        "index_put(x, (i,), y, accumulate)",
        TWO,
        f"x=real(*S1), accumulate=pick(False, True), half=(S1[0] + 1) // 2, "
        f"i=index(half, below=S1[0], unique=not accumulate, {WIDE}), y=real(*broadcast(put(S1, 0, half)))",
        "stores",
    ),
    method("put(i, y, True)", "torch", "x=real(*S1), i=index(k, below=prod(S1)), y=real(k)", "stores"),
    function("select_scatter(x, y, 0, 0)", TWO, "x=real(*S2), y=real(*S2[1:])", "exact stores"),
    function(
        "slice_scatter(x, y, 0, 0, len(x), 2)",
        "torch",
        "x=real(*S1), y=real((S1[0] + 1) // 2, *S1[1:])",
        "exact stores",
        paddle="paddle.slice_scatter(x, y, [0], [0], [len(x)], [2])",
        numpy="x = x.copy(); x[::2] = y",
    ),
    function("diagonal_scatter(x, y)", TWO, "x=real(m, n), y=real(min(m, n))", "exact stores"),
    method("fill_(2)", TWO, "x=real(*S)", "exact assigns", name="fill", numpy="np.full_like(x, 2)"),
    method("zero_()", TWO, "x=real(*S)", "exact assigns", name="zero", numpy="np.zeros_like(x)"),
    method("fill_diagonal_(2)", TWO, "x=real(m, n)", "exact assigns", name="fill_diagonal"),
    method(
        "copy_(y)",
        "torch",
        "x=real(*S), y=real(*broadcast(S))",
        "exact assigns",
        name="copy",
        numpy="np.broadcast_to(y, x.shape)",
    ),
    function("assign(y, x)", "paddle", "x=real(*S), y=real(*S, grad=False)", "exact assigns", numpy="np.array(y)"),
    functional(
        "embedding(i, table)", ALL_THREE, "table=real(m, n), i=index(*B, k, below=m)", "exact", numpy="table[i]"
    ),
    functional(
        "embedding_bag(i, table, mode=mode)",
        "torch",
        "table=real(m, n), i=index(b, k, below=m), mode=pick('sum', 'mean', 'max')",
        "selects",
        numpy="getattr(np, mode)(table[i], 1)",
    ),
    functional(
        "embedding_bag(i, table, mode='sum', per_sample_weights=weights)",
        "torch",
        "table=real(m, n), i=index(b, k, below=m), weights=real(b, k)",
        name="embedding_bag/weighted",
    ),
    functional("one_hot(i, 5)", ALL_THREE, "i=index(*S1, below=5)", "exact", dtypes=["float32"], numpy="np.eye(5)[i]"),
    *(
        function(
            f"geometric.segment_{name}(x, i)",
            "paddle",
            "x=real(m, n), i=tensor('np.floor(np.sort(U) * 2)', m, dtypes=['int64', 'int32'])",
            "selects truncates",
        )
        for name in ("sum", "mean", "max")
    ),
]
