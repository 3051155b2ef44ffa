"""Sparse tensors, against the same dense values in NumPy.

In a spelling, `sparse(x)` is each of the framework's formats in turn. The argument `flows` says whether the format
promises gradients, which it does only to what is stored.
"""

from collections.abc import Iterator, Mapping

from tensorcase.frameworks.bindings import Bindings
from tensorcase.operators.binding import bind, bindings_of
from tensorcase.operators.families.shorthand import operator
from tensorcase.operators.specification import Operator, Specification

EACH_FORMAT = "sparse=..., flows=..."  # `operators` writes these two arguments for each framework


def holed(name: str, shape: str = "m, n", values: str = "np.floor(4 * U) + 1") -> str:
    """Return the declaration of an operand that is 0 in many places."""
    return f"{name}=tensor('np.where(V > 0.4, {values}, 0)', {shape}, repeats=True, grad=flows)"


X, SMALL = holed("x"), holed("x", values="U")
PAIR, PRODUCT = f"{X}, {holed('y')}", f"{holed('x', 'm, k')}, y=real(k, n)"
WITH_DENSE = f"{X}, y=real(*broadcast([m, n]))"
ROWS = holed("x", values="4 * U + 1") + ", dim=pick(1, 0)"
SUMMED = f"{X}, dims=pick([0], [1], [0, 1])"
ASKED = "dtype=pick('float64', 'float32', 'int32', 'int64')"
# The functions that keep zeros, with NumPy's name for each.
UNARY = {name: name for name in ("abs", "sin", "tan", "sinh", "tanh", "sqrt", "square", "log1p", "expm1", "isnan")}
UNARY |= {f"a{name}": f"arc{name}" for name in ("sin", "tan", "sinh", "tanh")}
UNARY |= {"neg": "negative", "deg2rad": "deg2rad", "rad2deg": "rad2deg"}


def in_each_format(name: str, arguments: str, numpy: str | None, traits: str = "") -> Specification:
    """Specify an operator whose spellings call `sparse(x)`."""
    return operator(name, f"{EACH_FORMAT}, {arguments}", f"own-gradient eager {traits}", numpy=numpy)


def in_one_format(name: str, arguments: str, numpy: str | None = None, *, flows: bool = False) -> Specification:
    """Specify an operator whose spellings choose the format themselves."""
    return operator(name, f"flows={flows}, {arguments}", "own-gradient eager", numpy=numpy)


SPECIFICATIONS = [
    *(in_each_format(f"sparse.{name}", SMALL, f"np.{numpy}(x)") for name, numpy in UNARY.items()),
    in_each_format("sparse.add", PAIR, "np.add(x, y)"),
    in_each_format("sparse.add/dense", WITH_DENSE, "np.add(x, y)"),
    *(in_each_format(f"sparse.{name}", PAIR, "np.subtract(x, y)") for name in ("sub", "subtract")),
    *(in_each_format(f"sparse.{name}", PAIR, "np.multiply(x, y)") for name in ("mul", "multiply")),
    in_each_format("sparse.mul/dense", WITH_DENSE, "np.multiply(x, y)"),
    in_each_format("sparse.divide", X, "x / 2", "truncates"),
    in_each_format("sparse.pow", X, "x**2"),
    in_each_format("sparse.sum", SUMMED, "x.sum(tuple(dims))"),
    in_each_format("sparse.sum/dtype", f"{SUMMED}, {ASKED}", "x.sum(tuple(dims))", "as-asked casts"),
    in_each_format("sparse.cast", f"{X}, {ASKED}", "x + 0", "as-asked casts"),
    *(in_each_format(name, PRODUCT, "x @ y") for name in ("sparse.mm", "sparse.matmul", "smm", "hspmm")),
    in_each_format("sparse.addmm", f"{PRODUCT}, z=real(m, n)", "z + x @ y"),
    in_one_format("sparse_compressed_tensor", X, "x + 0"),
    in_each_format("sspaddmm", f"{PRODUCT}, {holed('z')}", "z + x @ y"),
    in_each_format("sparse.transpose", X, "x.T"),
    in_each_format("sparse.reshape", X, "x.reshape(1, -1)"),
    in_each_format("sparse.slice", X, "x[:, :2]"),
    operator("sparse_mask", f"flows=False, {X}, y=real(m, n)", "casts eager", numpy="np.where(x == 0, 0, y)"),
    in_each_format("numpy/sparse", X, None),
    *(in_one_format(f"sparse.{name}", ROWS, flows=True) for name in ("softmax", "log_softmax")),
    operator(
        "sparse_coo_tensor",
        "values=real(k, grad=False), places=index(2, k, below=3)",
        "eager",
        numpy="dense = np.zeros((3, 3), values.dtype); np.add.at(dense, tuple(places), values); dense",
    ),
    *(in_one_format(f"sparse_{kind}_tensor", X, "x + 0") for kind in ("csr", "csc", "bsr", "bsc")),
    in_one_format("to_sparse_coo", X, "x + 0"),
    *(in_one_format(f"{part}_indices_copy", X) for part in ("crow", "col")),
]


def operators(frameworks: Mapping[str, Bindings]) -> Iterator[Operator]:
    """Yield the sparse operators. One that takes each format is an operator of its own in each framework."""
    differentiable = [source for each in frameworks.values() for source in each.differentiable_formats]
    flows = " or ".join(f"sparse == {source!r}" for source in differentiable) or "False"
    for specification in SPECIFICATIONS:
        bindings = bindings_of("sparse", specification, frameworks)
        if str(specification.arguments).startswith(EACH_FORMAT):
            for framework, binding in bindings.items():
                formats = tuple(frameworks[framework].sparse_formats)
                arguments = str(specification.arguments).replace(EACH_FORMAT, f"sparse=pick(*{formats}), flows={flows}")
                in_formats = specification._replace(arguments=arguments, steps=dict.fromkeys(formats, "x"))
                yield from bind(in_formats, {framework: binding})
        elif specification.name == "sparse_csr_tensor":  # each framework's is built from parts of its own
            for framework in sorted(bindings):
                yield from bind(specification, {framework: bindings[framework]})
        else:
            yield from bind(specification, bindings)
