"""Sparse tensors, against the same dense values in NumPy.

In a spelling, `sparse(x)` is each of the framework's formats in turn. Such an operator gets two more arguments:
`sparse`, which is that step, and `flows`, which says whether the format promises a gradient to what is stored.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.frameworks.bindings import Bindings
from tensorcase.model import names
from tensorcase.operators.binding import bind_family
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, Parameter, index, real, tensor
from tensorcase.operators.specification import Operator

specify = Family()
SPECIFICATIONS = specify.specifications

SPARSE = "own-gradient eager"  # only what is stored gets a gradient
ASKED = f"{SPARSE} as-asked casts"
# The functions that keep zeros, with NumPy's name for each.
UNARY = {name: name for name in ("abs", "sin", "tan", "sinh", "tanh", "sqrt", "square", "log1p", "expm1", "isnan")}
UNARY |= {f"a{name}": f"arc{name}" for name in ("sin", "tan", "sinh", "tanh")}
UNARY |= {"neg": "negative", "deg2rad": "deg2rad", "rad2deg": "rad2deg"}


def holed(*shape: int, values: str = "np.floor(4 * U) + 1", grad: bool = False) -> Declared:
    """Return an operand that is 0 in many places."""
    return tensor(f"np.where(V > 0.4, {values}, 0)", *shape, repeats=True, grad=grad)


def stacked(pick: Pick, m: int, n: int) -> list[int]:
    """Return the shape of a matrix, or of a batch of them."""
    return [m, n] if pick("matrix", "batch") == "matrix" else [2, m, n]


def other_rows(pick: Pick, x: Declared) -> list[int]:
    """Return a shape that is one row, or that keeps the last axis, which a format may store densely."""
    columns = max(x.shape[1], 1)  # a 0 may stand for the old size
    shapes = {"one row": [1, -1], "a batch of one": [1, -1, columns], "a batch of rows": [-1, 1, columns]}
    return shapes[pick(*shapes)]


def other_columns(pick: Pick, x: Declared) -> list[int]:
    """Return a shape with another last axis."""
    shapes = {"swapped": [-1, max(x.shape[0], 1)], "one column": [-1, 1], "flat": [-1], "three axes": [1, -1, 1]}
    return shapes[pick(*shapes)]


Matrix = Annotated[Array, lambda m, n: holed(m, n)]
Matrices = Annotated[Array, lambda pick, m, n: holed(*stacked(pick, m, n))]
Alike = Annotated[Array, lambda x: holed(*x.shape)]
Broadcast = Annotated[Array, lambda broadcast, x: real(*broadcast(x.shape))]
Left = Annotated[Array, lambda m, k: holed(m, k)]
Right = Annotated[Array, lambda k, n: real(k, n)]
Logits = Annotated[Array, lambda m, n: holed(m, n, values="4 * U + 1", grad=True)]
Blocks = Annotated[Array, lambda m, n, blocksize: holed(m * blocksize, n * blocksize)]
Factor = Annotated[int, one_of(2, -3, 0)]  # whole, since an integer dtype would drop a fraction
Axis = Annotated[int, one_of(1, 0, -1, -2)]
Axes = Annotated[int | Sequence[int] | None, one_of([0], [1], [0, 1], [-1], 0, None)]
Dtype = Annotated[str, one_of("float64", "float32", "int32", "int64")]
Checks = Annotated[bool | None, one_of(True, False)]


@specify.syntax(SPARSE, name="sparse.{function}", each={"function": list(UNARY)})
def unary(
    x: Annotated[Array, lambda pick, m, n: holed(*stacked(pick, m, n), values="U")], *, function: str = "abs"
) -> Array:
    return getattr(np, UNARY[function])(x)


@specify.syntax(SPARSE, name="sparse.add")
def add(x: Matrices, y: Alike, alpha: Factor = 1) -> Array:
    return x + alpha * y


@specify.syntax(SPARSE, name="sparse.add/dense")
def add_dense(x: Matrix, y: Broadcast, alpha: Factor = 1) -> Array:
    return x + alpha * y


@specify.syntax(SPARSE, name="sparse.add/to-dense")
def add_to_dense(x: Matrices, y: Annotated[Array, lambda x: real(*x.shape)], alpha: Factor = 1) -> Array:
    return y + alpha * x


@specify.syntax(SPARSE, name="sparse.sub")
def subtract(x: Matrices, y: Alike, alpha: Factor = 1) -> Array:
    return x - alpha * y


@specify.syntax(SPARSE, name="sparse.mul")
def multiply(x: Matrices, y: Alike) -> Array:
    return x * y


@specify.syntax(SPARSE, name="sparse.mul/dense")
def multiply_dense(
    x: Annotated[Array, lambda pick, m, n: holed(1 if pick("rows", "one row") == "one row" else m, n)],
    y: Annotated[Array, lambda broadcast, m, n: real(*broadcast([m, n]))],
) -> Array:
    return x * y


@specify.syntax(f"{SPARSE} truncates", name="sparse.divide")
def divide(x: Matrices, divisor: Annotated[float, one_of(2.0, 3.0, -0.5)]) -> Array:
    return x / divisor


@specify.syntax(f"{SPARSE} truncates", name="sparse.pow")
def power(x: Matrices, exponent: Annotated[float, one_of(2, 1, 3, 0.5)]) -> Array:
    return x**exponent


@specify.syntax(SPARSE, name="sparse.sum")
def total(x: Matrices, dims: Axes, keepdim: bool = False, *, total_has_an_axis: bool = False) -> Array:
    sums = x.sum(tuple(dims) if isinstance(dims, list) else dims, keepdims=keepdim)
    return np.atleast_1d(sums) if dims is None and total_has_an_axis else sums


@specify.syntax(ASKED, name="sparse.sum/dtype")
def total_in_dtype(x: Matrix, dims: Annotated[Sequence[int], one_of([0], [1], [0, 1])], dtype: Dtype) -> Array:
    return x.sum(tuple(dims))


@specify.syntax(ASKED, name="sparse.cast")
def cast(x: Matrices, dtype: Dtype, index_dtype: Annotated[str | None, one_of("int32", "int64")] = None) -> Array:
    return np.array(x)


@specify.syntax(SPARSE, name="{name}", each={"name": ("sparse.mm", "sparse.matmul", "smm", "hspmm")})
def product(x: Left, y: Right, *, name: str = "") -> Array:
    return x @ y


@specify.syntax(SPARSE, name="sparse.mm/sparse")
def sparse_product(x: Left, y: Annotated[Array, lambda k, n: holed(k, n)]) -> Array:
    return x @ y


@specify.syntax(f"{SPARSE} selects", name="sparse.mm/reduce")
def reduced_product(
    x: Annotated[Array, lambda m, k: holed(min(m, 515), k)], y: Right, reduce: Literal["sum", "mean", "amax", "amin"]
) -> Array:
    """Only the stored entries of a row have terms, and a row without any gives 0."""
    result = np.zeros((len(x), y.shape[1]), np.result_type(x, y))
    for row in np.flatnonzero(x.any(1)):
        result[row] = getattr(np, reduce)((x[row, :, None] * y)[x[row] != 0], 0)
    return result


@specify.syntax(SPARSE, name="sparse.addmm")
def addmm(
    x: Left, y: Right, z: Annotated[Array, lambda m, n: real(m, n)], beta: Factor = 1, alpha: Factor = 1
) -> Array:
    return beta * z + alpha * (x @ y)


@specify.syntax(SPARSE)
def sspaddmm(x: Left, y: Right, z: Matrix, beta: Factor = 1, alpha: Factor = 1) -> Array:
    return addmm(x, y, z, beta, alpha)


@specify.syntax(SPARSE, name="sparse.permute")
@specify.syntax(SPARSE, name="sparse.transpose")
def permute(
    x: Annotated[Array, lambda m, n, perm: holed(*[2, m, n][-len(perm) :])],
    perm: Annotated[Sequence[int], one_of([1, 0], [0, 1], [0, 2, 1], [2, 0, 1], [1, 0, 2])],
) -> Array:
    return x.transpose(perm)


@specify.syntax(SPARSE, name="sparse.reshape")
def reshape(x: Matrix, shape: Annotated[Sequence[int], other_rows]) -> Array:
    return x.reshape(shape)


@specify.syntax(SPARSE, name="sparse.reshape/columns")
def reshape_columns(
    x: Annotated[Array, lambda m, n: holed(m, n, grad=True)], shape: Annotated[Sequence[int], other_columns]
) -> Array:
    return x.reshape(shape)


@specify.syntax(SPARSE, name="sparse.slice")
def sliced(
    x: Matrix, dim: Axis, start: Annotated[int, one_of(0, 1, -2)], end: Annotated[int, one_of(2, -1, 100)]
) -> Array:
    return x.take(np.arange(x.shape[dim])[start:end], dim)


@specify.syntax("casts eager")
def sparse_mask(x: Matrix, y: Annotated[Array, lambda m, n: real(m, n)]) -> Array:
    return np.where(x == 0, 0, y)


@specify.syntax(SPARSE, name="numpy/sparse")
def exported(x: Matrix) -> None:
    """No documentation says what NumPy is given for a sparse tensor."""


@specify.syntax(SPARSE, name="to_sparse_coo")
def densified(x: Matrix) -> Array:
    return np.array(x)


@specify.syntax(SPARSE, name="sparse.{kind}", each={"kind": ("softmax", "log_softmax")})
def softmax(x: Logits, dim: Axis, *, kind: str = "softmax") -> Array:
    """Only the stored entries take part, and the others stay 0."""
    if np.iscomplexobj(x):
        raise ValueError("a softmax takes real numbers")
    weights = np.where(x == 0, 0, np.exp(x))
    shares = weights / weights.sum(dim, keepdims=True)
    return np.where(x == 0, 0, shares if kind == "softmax" else np.log(shares))


@specify.syntax(ASKED, name="sparse.{kind}/dtype", each={"kind": ("softmax", "log_softmax")})
def softmax_in_dtype(
    x: Logits, dim: Axis, dtype: Annotated[str, one_of("float64", "float32")], *, kind: str = "softmax"
) -> Array:
    return softmax(x, dim, kind=kind)


@specify.syntax("eager unchecked")
def sparse_coo_tensor(
    values: Annotated[Array, lambda k: real(k, grad=False)],
    places: Annotated[Array, lambda k: index(2, k, below=3)],
    size: Annotated[Sequence[int] | None, lambda pick: pick([3, 3], [4, 67], None)] = None,
    check_invariants: Checks = None,
    is_coalesced: Annotated[bool | None, one_of(False)] = None,
) -> Array:
    """The values of a repeated place add up. Without a size, it is the smallest that has every place."""
    dense = np.zeros(size or places.max(1) + 1, values.dtype)
    np.add.at(dense, tuple(places), values)
    return dense


@specify.syntax(SPARSE, name="sparse_{kind}_tensor", each={"kind": ("csr", "csc", "compressed")})
def compressed(x: Matrices, check_invariants: Checks = None, *, kind: str = "") -> Array:
    """`x` is taken apart, and a tensor is made of the parts."""
    return np.array(x)


@specify.syntax(SPARSE, name="sparse_{kind}_tensor", each={"kind": ("bsr", "bsc")})
def in_blocks(
    x: Blocks, blocksize: Annotated[int, one_of(1, 2, 3)], check_invariants: Checks = None, *, kind: str = ""
) -> Array:
    return np.array(x)


@specify.syntax(
    ASKED, name="sparse_{kind}_tensor/dtype", each={"kind": ("coo", "csr", "csc", "bsr", "bsc", "compressed")}
)
def rebuilt_in_dtype(x: Matrix, dtype: Dtype, *, kind: str = "") -> Array:
    return np.array(x)


@specify.syntax(SPARSE)
def crow_indices_copy(x: Matrix) -> Array:
    return np.append(0, (x != 0).sum(1).cumsum())


@specify.syntax(SPARSE)
def col_indices_copy(x: Matrix) -> Array:
    return np.nonzero(x)[1]


def operators(frameworks: Mapping[str, Bindings]) -> Iterator[Operator]:
    """Yield the sparse operators. Each is of one framework."""
    for operator in bind_family("sparse", SPECIFICATIONS, frameworks):
        ((framework, spelling),) = operator.spellings.items()
        yield _in_each_format(operator, frameworks[framework]) if "sparse" in names.called(spelling) else operator


def _in_each_format(operator: Operator, bindings: Bindings) -> Operator:
    formats = [
        Parameter("sparse", lambda pick: pick(*bindings.sparse_formats), ["pick"]),
        Parameter("flows", lambda sparse: sparse in bindings.differentiable_formats, ["sparse"]),
    ]
    arguments = [*formats, *map(_flowing, operator.parameters)]
    return replace(operator, arguments=arguments, steps=dict.fromkeys(bindings.sparse_formats, "x"))


def _flowing(parameter: Parameter) -> Parameter:
    """Return a parameter that, if it is an operand, needs a gradient whenever the format promises one."""
    domain = parameter.domain
    assert callable(domain)

    def widened(flows: bool, *needed: Any) -> Any:
        value = domain(*needed)
        return replace(value, grad=True) if flows and isinstance(value, Declared) else value

    return parameter._replace(domain=widened, needs=["flows", *parameter.needs])
