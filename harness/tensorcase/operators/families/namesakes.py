"""Functions that do what another does, by a path of their own: copying views, casts by name, and borrowed names."""

from tensorcase.model.dtypes import ALL, COMPLEX
from tensorcase.operators.families.shapes import ALIKE, VIEW, X1, X2, X, moves
from tensorcase.operators.families.shorthand import function, method, operator, syntax

SMALL = "x=tensor('4 * U', *S, repeats=True)"  # which every dtype holds
REAL = [dtype for dtype in ALL if dtype not in COMPLEX]
EVEN, MATRIX = "x=real(2 * m, 2 * n, 2 * k)", "x=real(m, n)"
SPREAD = "x=real(m, n), i=index(m, k, below=n), y=real(m, k)"
# The dtype that each method of that name gives.
CASTS = {
    "float": "float32",
    "double": "float64",
    "half": "float16",
    "long": "int64",
    "int": "int32",
    "short": "int16",
    "char": "int8",
    "cfloat": "complex64",
    "cdouble": "complex128",
    **{name: name for name in ("bool", "bfloat16", *ALL[:3], *ALL[4:8], *COMPLEX)},
    "byte": "uint8",
}
COPIES = {
    "alias_copy(x)": (X, "x + 0"),
    "detach_copy(x)": ("x=real(*S, grad=False)", "x + 0"),
    "diagonal_copy(x)": (X2, "x.diagonal()"),
    "expand_copy(x, [2, *x.shape])": (X, "np.stack([x, x])"),
    "narrow_copy(x, -1, 1, 1)": ("x=real(*B, n + 1)", "x[..., 1:2]"),
    "permute_copy(x, [1, 0])": (MATRIX, "x.T"),
    "select_copy(x, -1, 0)": (X1, "x[..., 0]"),
    "slice_copy(x, -1, 0, 9, 2)": (X1, "x[..., 0:9:2]"),
    "split_copy(x, 2, -1)": ("x=real(*B, 4)", "np.split(x, 2, -1)"),
    "split_with_sizes_copy(x, [1, 2], -1)": ("x=real(*B, 3)", "np.split(x, [1], -1)"),
    "squeeze_copy(x)": (X, "x.squeeze()"),
    "t_copy(x)": (MATRIX, "x.T"),
    "transpose_copy(x, 0, -1)": (X2, "x.swapaxes(0, -1)"),
    "unbind_copy(x, -1)": ("x=real(*S1, 2)", "x[..., 0], x[..., 1]"),
    "unfold_copy(x, 0, 1, 2)": (X1, "x[::2, ..., None]"),
    "unsqueeze_copy(x, 0)": (X, "x[None]"),
    "view_copy(x, [-1])": (X1, "x.ravel()"),
    "unsafe_chunk(x, 2, -1)": ("x=real(*B, 4)", "np.split(x, 2, -1)"),
    "unsafe_split(x, 2, -1)": ("x=real(*B, 4)", "np.split(x, 2, -1)"),
}

SPECIFICATIONS = [
    *(moves(call, arguments, numpy) for call, (arguments, numpy) in COPIES.items()),
    *(
        method(
            f"{name}()",
            f"{SMALL}, dtype={dtype!r}",
            "elementwise casts as-asked reshapes own-gradient",
            numpy="x + 0" if "float" in dtype else f"x.astype({dtype!r})",
            dtypes=REAL,
        )
        for name, dtype in CASTS.items()
    ),
    operator("type", SMALL, "casts", dtypes=REAL),
    function("cast(x, 'float64')", SMALL, "casts reshapes", numpy="x + 0", dtypes=REAL),
    *(
        syntax(f"{name}(x)", SMALL.replace("*S, ", ""), "leaves", name=f"item/{name}", numpy=f"{name}(x)", dtypes=REAL)
        for name in ("float", "int", "bool")
    ),
    method("detach()", "x=real(*S, grad=False)", VIEW, numpy="x + 0"),
    function("hash_tensor(x)", "x=real(*S1, grad=False)", "by-dtype casts"),
    *(
        function(f"{name}(x, [2], [2])", "x=real(n + 2, grad=False)", f"{VIEW} views by-layout")
        for name in ("as_strided", "as_strided_copy")
    ),
    method("cpu()", X, VIEW, numpy="x + 0"),
    method("to_mkldnn().to_dense()", X1, "exact eager", name="to_mkldnn", numpy="x + 0"),
    method("copy_(y, True)", "x=real(*S), y=real(*S, grad=False)", "exact assigns", name="copy", numpy="y + 0"),
    *(moves(f"{name}(x)", X, f"np.{name}(x)") for name in ("atleast_1d", "atleast_2d", "positive", "isreal")),
    *(moves(f"{name}(x, 2)", EVEN, f"np.{name}(x, 2)") for name in ("hsplit", "vsplit", "dsplit")),
    *(moves(f"{name}(x)", X, "x + 0") for name in ("resolve_conj", "resolve_neg")),
    moves("conj(x)", X, "x.conj()"),
    moves("adjoint(x)", X2, "x.conj().swapaxes(-1, -2)"),
    moves("combinations(x)", "x=real(min(n, 8) + 1)"),
    moves("nonzero_static(x, size=3)", "x=real(*S1, grad=False)"),
    moves("unravel_index(i, [2, 3])", "i=index(*S1, below=6)", "np.unravel_index(i, [2, 3])", dtypes=["float32"]),
    method("reshape_as(y)", "x=real(m, n), y=real(n, m, grad=False)", VIEW, numpy="x.reshape(y.shape)"),
    method("view_as(y)", "x=real(m, n), y=real(m, 1, n, grad=False)", f"{VIEW} views", numpy="x.reshape(y.shape)"),
    method("sum_to_size([1, x.shape[1]])", MATRIX, numpy="x.sum(0, keepdims=True)"),
    function("reduce_as(x, y)", f"{MATRIX}, y=real(n, grad=False)", numpy="x.sum(0)"),
    moves("view_as_real_copy(x)", X, "np.stack([x.real, x.imag], -1)", dtypes=COMPLEX),
    moves("view_as_complex_copy(x)", "x=real(*S1, 2)", "x[..., 0] + 1j * x[..., 1]", dtypes=ALL[:2]),
    function("view_as_complex(x)", "x=real(*S1, 2)", f"{VIEW} views", dtypes=ALL[:2]),
    moves("argwhere(x)", "x=real(*S1, grad=False)", "np.argwhere(x)"),
    moves("ravel(x)", X, "x.ravel()"),
    moves("narrow(x, -1, 1, 1)", "x=real(*B, n + 1)", "x[..., 1:2]"),
    moves("permute(x, [1, 0])", MATRIX, "x.T"),
    moves("matrix_transpose(x)", X2, "x.swapaxes(-1, -2)"),
    moves("row_stack([x, y])", ALIKE, "np.vstack([x, y])"),
    moves("linalg.diagonal(x)", MATRIX, "x.diagonal()", name="diagonal/linalg"),
    function("linalg.matmul(x, y)", "x=real(m, k), y=real(k, n)", name="matmul/linalg", numpy="x @ y"),
    method("repeat([2, 1])", MATRIX, VIEW, numpy="np.tile(x, [2, 1])"),
    method("split_with_sizes([1, 2], -1)", "x=real(*B, 3)", VIEW, numpy="np.split(x, [1], -1)"),
    function("msort(x)", X1, "exact selects", numpy="np.sort(x, 0)"),
    function("negative(x)", X, "elementwise exact", numpy="-x"),
    function("greater(x, y)", ALIKE, "elementwise exact", numpy="x > y"),
    function("true_divide(x, y)", ALIKE, "elementwise full-range", numpy="x / y"),
    function("bitwise_invert(x)", X, "elementwise exact by-dtype", numpy="~x", dtypes=ALL[4:13]),
    function("increment(x, 2)", "x=real(1)", "assigns", numpy="x + 2"),
    function("scatter_add(x, 1, i, y)", SPREAD, "stores"),
    function("scatter_reduce(x, 1, i, y, 'sum')", SPREAD, "stores"),
    method("fill_diagonal_tensor(y)", f"{MATRIX}, y=real(min(m, n), grad=False)", "exact stores"),
]
