"""Casts, and conversion to and from NumPy, DLPack, lists, sparse tensors and files."""

from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.model.dtypes import ALL, COMPLEX, FLOATS
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import positive, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

CASTS = "elementwise casts as-asked"
COPIES = "exact non-finite reshapes leaves"
REAL = [dtype for dtype in ALL if dtype not in COMPLEX]
IN_NUMPY = [dtype for dtype in ALL if dtype != "bfloat16"]
REAL_IN_NUMPY = [dtype for dtype in REAL if dtype in IN_NUMPY]


def restricted_load(pick: Pick, protocol: int | None, zipped: bool) -> bool | None:
    """Return a `weights_only` for loading. A loader that takes only weights need not know every format."""
    return pick(None, False) if protocol != 4 and zipped else False


Input = Annotated[Array, lambda S: real(*S)]
Detached = Annotated[Array, lambda S: real(*S, grad=False)]
Raw = Annotated[Array, lambda S: real(*S, raw=True)]
# A value that the new dtype cannot hold is cast by convention, so this operand is small and positive.
Small = Annotated[Array, lambda S: tensor("4 * U", *S, repeats=True)]


@specify.method(f"{CASTS} non-finite", name="to/float", dtypes=REAL)
def to_float(x: Input, dtype: Literal["float64", "float32", "complex64", "complex128"], copy: bool = False) -> Array:
    return x.astype(dtype)


@specify.method(f"{CASTS} non-finite own-gradient", name="to/half", dtypes=REAL)
def to_half(x: Input, dtype: Literal["float16", "bfloat16"], copy: bool = False) -> Array:
    """The answer is not rounded here, since NumPy has no bfloat16. The result's tolerance allows for that."""
    return np.array(x)


@specify.method(f"{CASTS} exact", name="to/integer", dtypes=REAL)
def to_integer(
    x: Small, dtype: Literal["int64", "int32", "uint8", "bool", "int16", "int8"], copy: bool = False
) -> Array:
    return x.astype(dtype)


@specify.method(f"{CASTS} exact", name="to/signed", dtypes=FLOATS)
def to_signed(
    x: Annotated[Array, lambda S: tensor("8 * U - 4", *S, repeats=True)],
    dtype: Literal["int64", "int32", "int16", "int8", "bool"],
) -> Array:
    """A negative number is rounded towards 0."""
    return x.astype(dtype)


@specify.method(f"{CASTS} non-finite", name="to/format", dtypes=REAL)
def to_format(
    x: Annotated[
        Array, lambda n, c, h, w, memory_format: real(n, c, *([2] if memory_format.endswith("3d") else []), h, w)
    ],
    dtype: Literal["float64", "float32"],
    memory_format: Literal["channels_last", "contiguous_format", "preserve_format", "channels_last_3d"],
    copy: bool = False,
) -> Array:
    return x.astype(dtype)


@specify.method("casts by-dtype")
def type_as(x: Annotated[Array, lambda S: positive(*S)], y: Annotated[Array, lambda: real(1, grad=False)]) -> Array:
    if y.dtype.kind in "iu" and (x.real > np.iinfo(y.dtype).max).any():
        raise ValueError("the new dtype cannot hold a value")
    return x.astype(y.dtype)


@specify.function(COPIES, name="{name}", each={"name": ("from_numpy", "as_tensor", "tensor")}, dtypes=IN_NUMPY)
def from_array(x: Raw, *, name: str = "") -> Array:
    return np.array(x)


@specify.function(
    "casts as-asked reshapes leaves", name="{name}/dtype", each={"name": ("as_tensor", "tensor")}, dtypes=REAL_IN_NUMPY
)
def from_array_as(
    x: Annotated[Array, lambda S: tensor("4 * U", *S, repeats=True, raw=True)],
    dtype: Literal["float64", "float32", "float16", "int64", "int32", "uint8", "bool", "complex64"],
    *,
    name: str = "",
) -> Array:
    return x.astype(dtype)


@specify.function(COPIES, name="tensor/list", dtypes=IN_NUMPY)
def from_list(x: Annotated[Array, lambda m, n: real(m + 1, n, raw=True)]) -> Array:
    return np.array(x)


@specify.function(COPIES, name="tensor/tensors")
def from_tensors(x: Annotated[Array, lambda m, n: real(min(m, 4) + 1, n, grad=False)]) -> Array:
    return np.array(x)


@specify.syntax(COPIES, name="deepcopy", call="import copy; copy.deepcopy(x)")
@specify.syntax(COPIES, name="dlpack/to-numpy", call="np.from_dlpack(x)", dtypes=IN_NUMPY)
@specify.syntax(COPIES, name="tolist", call="np.array(x.tolist()).reshape(tuple(x.shape))")
@specify.method(COPIES, name="numpy", dtypes=IN_NUMPY)
def copied(x: Detached) -> Array:
    return np.array(x)


@specify.method(f"{COPIES} own-gradient", name="numpy/forced", dtypes=IN_NUMPY)
def forced(
    x: Annotated[Array, lambda S, force: real(*S, grad=force)], force: Annotated[bool, one_of(True, False)]
) -> Array:
    """With `force`, the tensor may need a gradient."""
    return np.array(x)


@specify.method(COPIES)
def item(x: Annotated[Array, lambda pick: real(*[1] * pick(2, 1, 0), grad=False)]) -> Any:
    return x.ravel()[0]


@specify.function(COPIES)
def dlpack(x: Detached, copy: Annotated[bool | None, one_of(True, False)] = None) -> Array:
    return np.array(x)


@specify.function(COPIES, name="dlpack/from-numpy", call="from_dlpack", dtypes=IN_NUMPY)
def from_dlpack(x: Raw, copy: Annotated[bool | None, one_of(True)] = None) -> Array:
    """`copy` is never False, with which an array that cannot be shared must be refused."""
    return np.array(x)


@specify.function(COPIES)
def save(
    x: Detached,
    protocol: Annotated[int | None, one_of(2, 3, 4)] = None,
    zipped: bool = True,
    weights_only: Annotated[bool | None, restricted_load] = None,
) -> Array:
    return np.array(x)


@specify.method("non-finite own-gradient")
def to_sparse(x: Annotated[Array, lambda S1: real(*S1)]) -> Array:
    return np.array(x)


@specify.method("non-finite own-gradient", name="to_sparse/hybrid")
def to_hybrid(x: Annotated[Array, lambda S2: real(*S2)], sparse_dim: Annotated[int, one_of(1, 2)]) -> Array:
    return np.array(x)


@specify.method("non-finite own-gradient eager", name="to_sparse/compressed")
def to_compressed(
    x: Annotated[Array, lambda m, n, dense_dim: real(2 * m, 2 * n, *[3, 2][: dense_dim or 0], grad=False)],
    layout: Literal["csr", "csc", "bsr", "bsc"],
    blocksize: Annotated[
        list[int] | None, lambda pick, layout: pick([2, 2], [1, 2], [2, 1]) if layout.startswith("b") else None
    ] = None,
    dense_dim: Annotated[int | None, one_of(0, 1, 2)] = None,
) -> Array:
    return np.array(x)
