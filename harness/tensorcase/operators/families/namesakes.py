"""Functions that do what another does, by a path of their own: copying views, casts by name, and borrowed names."""

import itertools
from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.model.dtypes import ALL, COMPLEX, INTEGERS
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families import diagonals, joins, shapes
from tensorcase.operators.families.diagonals import FirstAxis, Offset, SecondAxis, diagonal_positions
from tensorcase.operators.families.joins import EvenAlong, part_size, part_sizes, split
from tensorcase.operators.families.shapes import (
    MOVES,
    Axes,
    Axis,
    Formatted,
    Matrices,
    MemoryFormat,
    Shape,
    Tensor,
    WithAxes,
    axes_of,
    in_format,
    one_way,
)
from tensorcase.operators.signature import Declared, index, put, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

REAL = [dtype for dtype in ALL if dtype not in COMPLEX]
SMALL = "4 * U"  # values that every dtype holds
CASTS = (
    "float", "double", "half", "long", "int", "short", "char", "byte", "cfloat", "cdouble", "bool", "bfloat16",
    "float32", "float64", "float16", "int64", "int32", "int16", "int8", "uint8", "complex64", "complex128",
)  # fmt: skip
# The functions that take what another takes and give what it gives, with the reference of that other.
ALIKE: dict[str, Callable[..., Any]] = {
    "diagonal_copy": diagonals.diagonal,
    "expand_copy": shapes.expand,
    "narrow_copy": joins.narrow,
    "permute_copy": shapes.permute,
    "select_copy": joins.select,
    "squeeze_copy": shapes.squeeze,
    "t_copy": shapes.t,
    "transpose_copy": shapes.transpose,
    "unbind_copy": joins.unbind,
    "unfold_copy": joins.unfold,
    "unsqueeze_copy": shapes.unsqueeze,
    "view_copy": shapes.reshape,
    "unsafe_chunk": joins.chunk,
    "permute/alias": shapes.permute,
    "row_stack": joins.stack_in_direction,
}

for name, reference in ALIKE.items():
    specify.function(MOVES, name=name)(reference)
specify.function(MOVES, name="diagonal/linalg", call="linalg.diagonal")(diagonals.diagonal)
specify.function(MOVES, name="view_as_real_copy", dtypes=COMPLEX)(shapes.view_as_real)
specify.function(MOVES, name="view_as_complex_copy", dtypes=["float32", "float64"])(shapes.view_as_complex)
specify.function(f"{MOVES} views", name="view_as_complex/alias", dtypes=["float32", "float64"])(shapes.view_as_complex)


def strides_for(pick: Pick, size: Shape) -> Shape:
    """Return a stride for each axis. Elements may have gaps between them, or be shared."""
    chosen: Shape = one_way(pick, {"gaps": [1, 2], "none": [3, 1], "overlapping": [1, 1], "repeated": [1, 0]})
    return chosen[2 - len(size) :]


def on_diagonal(x: Declared, offset: int, dim1: int, dim2: int) -> Declared:
    """Return an operand with the shape of a diagonal of `x`."""
    return real(*np.broadcast_to(0, x.shape).diagonal(offset, dim1, dim2).shape, grad=False)


def summed_to(x: Array, shape: Shape) -> Array:
    """Return the sums over the axes along which this shape would be broadcast to that of `x`."""
    aligned = [1] * (x.ndim - len(shape)) + list(shape)
    sums: Array = x.sum(tuple(axis for axis in range(x.ndim) if aligned[axis] == 1), keepdims=True)
    return sums.reshape(shape)


def smaller_shape(pick: Pick, S1: Shape) -> Shape:
    """Return a shape that broadcasts to the operand's."""
    ways = {"without the first axis": list(S1[1:]), "1 first": put(S1, 0, 1), "1 last": put(S1, -1, 1)}
    chosen: Shape = one_way(pick, {**ways, "the same": list(S1), "one element": [1]})
    return chosen


Constant = Annotated[Array, lambda S: real(*S, grad=False)]
ConstantWithAxes = Annotated[Array, lambda S1: real(*S1, grad=False)]
Matrix = Annotated[Array, lambda m, n: real(m, n)]
Places = Annotated[Array, lambda S1, dim, k: index(*put(S1, dim, k), below=S1[dim])]
Updates = Annotated[Array, lambda i: real(*i.shape)]


@specify.function(MOVES, name="{name}", each={"name": ("alias_copy", "positive", "resolve_conj", "resolve_neg")})
def unchanged(x: Tensor, *, name: str = "") -> Array:
    return x.copy()


@specify.function(MOVES, name="detach_copy")
@specify.method(MOVES)
def detach(x: Constant) -> Array:
    return x.copy()


@specify.method(MOVES)
def cpu(x: Formatted, memory_format: MemoryFormat = "preserve_format") -> Array:
    return x.copy()


@specify.syntax("exact non-finite eager", call="x.to_mkldnn().to_dense()")
def to_mkldnn(x: WithAxes) -> Array:
    return x.copy()


@specify.method("exact non-finite assigns", name="copy", call="copy_")
def copy_into(x: Tensor, y: Constant, blocking: Annotated[bool, one_of(True, False)]) -> Array:
    return y.copy()


@specify.function(MOVES)
def slice_copy(
    x: WithAxes,
    dim: Axis = 0,
    start: Annotated[int | None, one_of(1, -2, 9)] = None,
    end: Annotated[int | None, one_of(2, -1, 0, 9)] = None,
    step: Annotated[int, lambda pick: pick(2, 1, 9)] = 1,
) -> Array:
    return x.take(np.arange(x.shape[dim])[start:end:step], dim)


@specify.function(MOVES, name="unsafe_split")
@specify.function(MOVES)
def split_copy(
    x: EvenAlong, size: Annotated[int, lambda pick, x, dim: one_way(pick, part_size(x.shape[dim]))], dim: Axis = 0
) -> list[Array]:
    return split(x, size, dim)


@specify.function(MOVES, name="split_with_sizes_copy")
@specify.method(MOVES)
def split_with_sizes(
    x: EvenAlong, sizes: Annotated[Shape, lambda pick, x, dim: one_way(pick, part_sizes(x.shape[dim]))], dim: Axis = 0
) -> list[Array]:
    return split(x, sizes, dim)


# Frameworks differ in the dtype that a name such as `long` stands for, so each binding fixes `dtype`.
@specify.method("elementwise casts as-asked reshapes own-gradient", name="{name}", each={"name": CASTS}, dtypes=REAL)
def cast_by_name(
    x: Annotated[Array, lambda S, memory_format: tensor(SMALL, *in_format(S, memory_format), repeats=True)],
    dtype: Annotated[str, one_of(*ALL)],
    memory_format: MemoryFormat = "preserve_format",
    *,
    name: str = "",
) -> Array:
    """The tolerance allows for the rounding to a float, so only a cast to another kind of dtype is made here."""
    return x.copy() if "float" in dtype else x.astype(dtype)


@specify.method("casts as-asked reshapes", name="type", dtypes=REAL)
@specify.function("casts as-asked reshapes", dtypes=REAL)
def cast(
    x: Annotated[Array, lambda S: tensor(SMALL, *S, repeats=True)],
    dtype: Annotated[str, one_of("float64", "float32", "int64", "int32", "uint8", "bool")],
) -> Array:
    return cast_by_name(x, dtype)


@specify.syntax("leaves", name="item/{kind}", call="{kind}(x)", each={"kind": ("float", "int", "bool")}, dtypes=REAL)
def as_number(x: Annotated[Array, lambda: tensor(SMALL, repeats=True)], *, kind: str = "float") -> Array:
    return x.astype(kind)


# Its only mode is 0.
@specify.function("by-dtype casts")
def hash_tensor(
    x: ConstantWithAxes,
    dim: Annotated[
        Axes | None, lambda pick, S1: pick(None, *axes_of(len(S1), -1), *([[0, -1]] if S1[1:] else []))
    ] = None,
    keepdim: bool = False,
) -> Array:
    """The exclusive or of the elements' bits, once each element has been widened to 64 of them."""
    if np.iscomplexobj(x):
        raise ValueError("no 64 bits stand for a complex number")
    bits = x.astype("float64" if x.dtype.kind == "f" else "int64").view("uint64")
    axes = tuple(range(x.ndim) if dim is None else np.ravel(dim).tolist())
    hashes: Array = np.bitwise_xor.reduce(bits, axes, keepdims=True)
    return hashes if keepdim else hashes.squeeze(axes)


# No element of the operand is repeated, so its storage is long enough in any layout.
@specify.function(f"{MOVES} views by-layout", name="as_strided_copy")
@specify.function(f"{MOVES} views by-layout")
def as_strided(
    x: Annotated[Array, lambda n: real(n + 8, grad=False, repeats=False)],
    size: Annotated[Shape, one_of([2], [2, 3], [0], [])],
    stride: Annotated[Shape, strides_for],
    storage_offset: Annotated[int | None, one_of(0, 2)] = None,
) -> Array:
    """It holds for a contiguous operand, which is the only kind that a reference is asked about."""
    places = np.array(storage_offset or 0)
    for axis, length in enumerate(size):
        places = np.add.outer(places, stride[axis] * np.arange(length))
    return np.asarray(x[places])


@specify.function(MOVES)
def isreal(x: Tensor) -> Array:
    return np.asarray(x.imag == 0)


@specify.function(MOVES)
def conj(x: Tensor) -> Array:
    return np.array(x.conj())


@specify.function(MOVES)
def adjoint(x: Matrices) -> Array:
    return x.conj().swapaxes(-1, -2)


@specify.function(MOVES)
def matrix_transpose(x: Matrices) -> Array:
    return x.swapaxes(-1, -2)


@specify.function(MOVES)
def combinations(
    x: Annotated[Array, lambda n: real(min(n, 8) + 1)],
    r: Annotated[int, one_of(1, 3)] = 2,
    with_replacement: bool = False,
) -> Array:
    choose = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    chosen = list(choose(range(len(x)), r))
    if not chosen:
        raise ValueError("there is no combination, and nothing says which empty shape stands for that")
    return x[np.array(chosen)]


@specify.function(MOVES)
def argwhere(x: ConstantWithAxes) -> Array:
    return np.argwhere(x)


@specify.function(MOVES)
def nonzero_static(
    x: ConstantWithAxes, size: Annotated[int, one_of(3, 0, 1, 99)], fill_value: Annotated[int, one_of(0, 7)] = -1
) -> Array:
    found = np.argwhere(x)[:size]
    return np.concatenate([found, np.full((size - len(found), x.ndim), fill_value)])


@specify.function(MOVES, dtypes=["float32"])
def unravel_index(
    i: Annotated[Array, lambda S, shape: index(*S, below=int(np.prod(shape)))],
    shape: Annotated[Axes, one_of([2, 3], [5], [3, 1, 4], 7)],
) -> list[Array]:
    return [each.reshape(i.shape) for each in np.unravel_index(i.ravel(), shape)]


@specify.method(MOVES)
def reshape_as(x: Matrix, y: Annotated[Array, lambda m, n: real(n, m, grad=False)]) -> Array:
    return x.reshape(y.shape)


@specify.method(f"{MOVES} views")
def view_as(x: Matrix, y: Annotated[Array, lambda m, n: real(m, 1, n, grad=False)]) -> Array:
    return x.reshape(y.shape)


@specify.method("non-finite")
def sum_to_size(x: WithAxes, size: Annotated[Shape, smaller_shape]) -> Array:
    return summed_to(x, size)


@specify.function("non-finite")
def reduce_as(x: WithAxes, y: Annotated[Array, lambda pick, S1: real(*smaller_shape(pick, S1), grad=False)]) -> Array:
    return summed_to(x, y.shape)


@specify.function(name="matmul/linalg", call="linalg.matmul")
def matmul(
    x: Annotated[Array, lambda m, k, transpose_x: real(k, m) if transpose_x else real(m, k)],
    y: Annotated[Array, lambda k, n, transpose_y: real(n, k) if transpose_y else real(k, n)],
    transpose_x: bool = False,
    transpose_y: bool = False,
) -> Array:
    return np.asarray((x.T if transpose_x else x) @ (y.T if transpose_y else y))


@specify.function("exact non-finite selects")
def msort(x: WithAxes) -> Array:
    return np.sort(x, 0)


@specify.function("elementwise exact non-finite")
def negative(x: Tensor) -> Array:
    return -x


@specify.function("elementwise exact non-finite")
def greater(x: WithAxes, y: WithAxes) -> Array:
    return x > y


@specify.function("elementwise full-range non-finite")
def true_divide(x: WithAxes, y: WithAxes) -> Array:
    return x / y


@specify.function("elementwise exact by-dtype", dtypes=INTEGERS)
def bitwise_invert(x: Tensor) -> Array:
    return ~x if x.dtype.kind in "bu" else -1 - x


@specify.function("non-finite assigns")
def increment(x: Annotated[Array, lambda: real(1)], value: Annotated[int, one_of(2, 0, -3)] = 1) -> Array:
    return x + value


@specify.function("stores")
def scatter_add(x: WithAxes, dim: Axis, i: Places, y: Updates) -> Array:
    return scatter_reduce(x, dim, i, y, "sum")


@specify.function("selects truncates stores")
def scatter_reduce(
    x: WithAxes,
    dim: Axis,
    i: Places,
    y: Updates,
    how: Literal["sum", "prod", "mean", "amax", "amin"],
    include_self: bool = True,
) -> Array:
    places: list[Any] = list(np.indices(i.shape))
    places[dim] = i
    counts = np.zeros(x.shape)
    np.add.at(counts, tuple(places), 1)
    result = x.astype(np.result_type(x, y))
    if not include_self:
        result[counts > 0] = {"prod": 1, "amax": -np.inf, "amin": np.inf}.get(how, 0)
    combine: np.ufunc = getattr(np, {"prod": "multiply", "amax": "maximum", "amin": "minimum"}.get(how, "add"))
    combine.at(result, tuple(places), y)
    return result / np.maximum(counts + include_self, 1) if how == "mean" else result


@specify.method("exact non-finite stores")
def fill_diagonal_tensor(
    x: Matrices, y: Annotated[Array, on_diagonal], offset: Offset = 0, dim1: FirstAxis = 0, dim2: SecondAxis = 1
) -> Array:
    result = x.astype(np.result_type(x, y))
    rows, columns = diagonal_positions(y.shape[-1], offset)
    np.moveaxis(result, (dim1, dim2), (-2, -1))[..., rows, columns] = y
    return result
