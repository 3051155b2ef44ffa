"""Functions that make a tensor, in an operand's dtype. A random one gets the settings that make it certain."""

from collections.abc import Sequence

from tensorcase.model.dtypes import ALL, FLOATS
from tensorcase.operators.families.shorthand import function, functional, method, operator
from tensorcase.operators.specification import Specification, callee_name

LENDER = "x=real(grad=False), rows=min(m, 67), columns=min(n, 67)"
X, ARRAY = "x=real(*S1, grad=False)", "x=real(*S1, raw=True)"
CERTAIN = "x=tensor('np.round(U)', *S1, grad=False, repeats=True)"
IN_NUMPY = [dtype for dtype in ALL if dtype != "bfloat16"]


def factory(call: str, numpy: str | None = None, dtypes: Sequence[str] = ALL, then: str = "") -> Specification:
    """Specify a function that makes a tensor from nothing. `then` is source that is applied to its result."""
    return Specification(
        callee_name(call),
        LENDER,
        "factory",
        f"{call[:-1]}, dtype=x.dtype){then}",
        ["truncates", "resamples"],
        numpy,
        dtypes=dtypes,
    )


def like(call: str, numpy: str) -> Specification:
    """Specify a method that makes a tensor in its owner's dtype."""
    return method(call, "x=real(n, grad=False)", "exact reshapes", numpy=numpy)


SPECIFICATIONS = [
    factory("zeros([rows, columns])", "np.zeros((rows, columns))"),
    factory("ones([rows, columns])", "np.ones((rows, columns))"),
    factory("full([rows, columns], 3)", "np.full((rows, columns), 3)"),
    factory("empty([rows, columns])", "np.ones((rows, columns))", then=".fill_(1)"),
    factory("eye(rows, columns)", "np.eye(rows, columns)"),
    factory("arange(1, rows + 1)", "np.arange(1, rows + 1)"),
    factory("range(1, rows + 1)", "np.arange(1, rows + 2)"),
    factory("linspace(0, 7, rows)", "np.linspace(0, 7, rows)"),
    factory("logspace(0, 3, rows, 2.0)", "np.logspace(0, 3, rows, base=2)", dtypes=FLOATS),
    *(factory(f"{name}_window(rows)") for name in ("bartlett", "blackman", "hamming", "hann", "kaiser")),
    *(factory(f"fft.{name}(rows + 1)", f"np.fft.{name}(rows + 1)", dtypes=FLOATS) for name in ("fftfreq", "rfftfreq")),
    *(
        factory(f"{name}(rows, columns)", f"np.array(np.{name}(rows, 0, columns))", dtypes=["int64", "int32"])
        for name in ("tril_indices", "triu_indices")
    ),
    like("new_zeros([2, 3])", "np.zeros((2, 3))"),
    like("new_ones([2, 3])", "np.ones((2, 3))"),
    like("new_full([2, 3], 3)", "np.full((2, 3), 3)"),
    method("new_empty([2, 3]).fill_(1)", X, "exact", name="new_empty", numpy="np.ones((2, 3))"),
    method("new_tensor([1, 2])", X, "exact reshapes", numpy="np.array([1, 2])"),
    function("empty_like(x).fill_(1)", X, "exact", name="empty_like", numpy="np.ones_like(x)"),
    function("asarray(x)", ARRAY, "exact reshapes leaves", numpy="np.array(x)", dtypes=IN_NUMPY),
    *(
        function(f"{name}(x)", ARRAY, "exact reshapes leaves", numpy="np.array(x)", dtypes=IN_NUMPY)
        for name in ("as_tensor", "from_numpy")
    ),
    operator(
        "frombuffer",
        ARRAY,
        "exact leaves",
        numpy="x.ravel()",
        dtypes=IN_NUMPY,
    ),
    function("bernoulli(x)", CERTAIN, "reshapes eager", numpy="x + 0"),
    function("poisson(0 * x)", X, "eager", numpy="0 * x"),
    function("binomial(x, x)", CERTAIN, "casts eager", numpy="x + 0"),
    function("normal(x, 0.0)", X, "reshapes eager", numpy="x + 0"),
    function("multinomial(x, 1)", "x=tensor('U == U.max(-1, keepdims=True)', m, n + 1, grad=False)", "eager"),
    method("uniform_(2, 2)", X, "assigns eager", name="uniform", numpy="np.full_like(x, 2)", dtypes=FLOATS),
    method("random_(2, 3)", X, "assigns eager", name="random", numpy="np.full_like(x, 2)"),
    function("randint_like(x, 2, 3)", X, "eager", numpy="np.full_like(x, 2)"),
    function("randint(2, 3, [rows], dtype=x.dtype)", LENDER, "eager", numpy="np.full(rows, 2)"),
    *(
        functional(f"{name}(x, {p}, True)", f"x=real({shape})", numpy=f"x * {1 - p}")
        for name, shape, p in (
            ("dropout1d", "n, c, w", 1.0),
            ("dropout2d", "n, c, h, w", 1.0),
            ("dropout3d", "n, c, 2, h, w", 1.0),
            ("alpha_dropout", "*S1", 0.0),
            ("feature_alpha_dropout", "*S2", 0.0),
        )
    ),
    function("feature_dropout(x, 1.0, True)", "x=real(*S2)", numpy="0 * x"),
]
