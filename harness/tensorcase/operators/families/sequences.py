"""Operators on sequences: their differences, their segments, the masks of their lengths and their shards."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from tensorcase.model.dtypes import ALL
from tensorcase.operators.definition import Array, Family, one_of
from tensorcase.operators.signature import Declared, index, put, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

Shape = Sequence[int]

NUMBERS = [dtype for dtype in ALL if dtype != "bool"]
IDENTITIES = {"sum": "0", "mean": "0", "prod": "1", "max": "-inf", "min": "inf"}

WithAxes = Annotated[Array, lambda S1: real(*S1)]


# A second difference of booleans is not that of the numbers 0 and 1.
@specify.function("non-finite", name="diff/padded", dtypes=NUMBERS)
def padded_diff(
    x: WithAxes,
    y: Annotated[Array, lambda pick, S1, dim: real(*put(S1, dim, pick(1, 3)))],
    order: Annotated[int, one_of(2, 3)] = 1,
    dim: Annotated[int, lambda pick, S1: pick(-1, 0, *([1, -2] if len(S1) > 1 else []))] = -1,
    ends: Literal["both", "before", "after"] = "both",
) -> Array:
    """`ends` says whether `y` is prepended, appended or both."""
    parts = {"both": [y, x, y], "before": [y, x], "after": [x, y]}[ends]
    return np.diff(np.concatenate(parts, dim), order, dim)


def _segments(shape: Shape, dim: int, k: int, as_offsets: bool) -> Declared:
    """Return the lengths or the offsets of segments that make up an axis. Some may be empty."""
    count, length = min(max(k, 1), 8), shape[dim]
    cuts = f"np.floor(np.sort(U[..., {1 + as_offsets}:]) * {length + 1})"
    lengths = f"np.diff({cuts}, prepend=0, append={length})"
    formula = f"np.insert({lengths}, 0, 0, -1).cumsum(-1)" if as_offsets else lengths
    return tensor(formula, *shape[:dim], count + as_offsets, dtypes=["int64", "int32"])


@specify.function("selects")
def segment_reduce(
    x: WithAxes,
    reduce: Literal["sum", "mean", "max", "min", "prod"],
    sizes: Annotated[Array, lambda S1, dim, k, offsets: None if offsets else _segments(S1, dim, k, False)],
    offsets: Annotated[Array, lambda S1, dim, k: _segments(S1, dim, k, True)] | None = None,
    dim: Annotated[int, lambda pick, S1: pick(0, -1, *range(1, len(S1)))] = 0,
    unsafe: bool = False,
    # Nothing says what part it would have in a mean.
    initial: Annotated[float | None, lambda pick, reduce: None if reduce == "mean" else pick(None, 2.0, 0.0)] = None,
) -> Array:
    """Each index of the axes before `dim` has segments of its own. Only `initial` defines an empty one's extreme."""
    axis = dim % x.ndim
    bounds = np.insert(sizes, 0, 0, -1).cumsum(-1) if offsets is None else offsets
    places = np.arange(x.shape[axis])
    inside = (bounds[..., :-1, None] <= places) & (places < bounds[..., 1:, None])
    inside = inside.reshape(inside.shape + (1,) * (x.ndim - axis - 1))
    identity = float(IDENTITIES[reduce])
    members = np.where(inside, np.expand_dims(x, axis), identity)
    if reduce == "mean":
        return np.asarray(members.sum(axis + 1) / inside.sum(axis + 1))
    return np.asarray(getattr(members, reduce)(axis + 1, initial=identity if initial is None else initial))


# These two take only integers, so one dtype of data is as good as any.
@specify.functional("as-asked", dtypes=["float32"])
def sequence_mask(
    x: Annotated[Array, lambda S1: index(*S1, below=5)],
    maxlen: Annotated[int | None, one_of(5, 9)] = None,
    dtype: Literal["int64", "bool", "float32", "float64", "int32"] = "int64",
) -> Array:
    return np.arange(maxlen or x.max()) < x[..., None]


@specify.function(dtypes=["float32"])
def shard_index(
    x: Annotated[Array, lambda B, n, index_num: index(*B[1:], n, 1, below=index_num)],
    index_num: Annotated[int, one_of(8, 7, 1, 1000)],
    nshards: Annotated[int, one_of(2, 1, 3, 9)],
    shard_id: Annotated[int, lambda pick, nshards: pick(*range(min(nshards, 3)))],
    ignore_value: Annotated[int, one_of(0, -100)] = -1,
) -> Array:
    size = (index_num + nshards - 1) // nshards
    return np.where(x // size == shard_id, x % size, ignore_value)
