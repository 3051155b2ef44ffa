"""Look-ups in a table of vectors, alone or in bags, and one-hot vectors.

`max_norm` rescales rows of the table itself. So a signature that has it works on a copy, which it also returns.
"""

import math
from typing import Annotated, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.positions import combined, written
from tensorcase.operators.signature import Declared, Impossible, index, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications


def padding_row(pick: Pick, m: int) -> int | None:
    """Return a `padding_idx` for a table of `m` rows."""
    row: int | None = pick(None, 0, 1, -1)
    if row is not None and not -m <= row < m:
        raise Impossible
    return row


def bag_starts(b: int, k: int, include_last_offset: bool) -> Declared:
    """Return where each of `b` bags starts among `2 * k` indices. Some bags may be empty."""
    if not b:
        raise Impossible
    starts = f"np.floor(np.sort(U) * {2 * k + 1}) * (np.arange(U.size) > 0)"
    if include_last_offset:
        return tensor(f"np.append(({starts})[:-1], {2 * k})", b + 1, dtypes=["int64", "int32"])
    return tensor(starts, b, dtypes=["int64", "int32"])


Table = Annotated[Array, lambda m, n: real(m, n)]
Words = Annotated[Array, lambda pick, m, n, B, k: index(*B, *[k][: pick(1, 0)], below=m)]
Bags = Annotated[Array, lambda m, n, b, k, offsets: index(*([2 * k] if offsets else [b, k]), below=m)]
Offsets = Annotated[Array, bag_starts]
PaddingRow = Annotated[int | None, padding_row]
MaxNorm = Annotated[float | None, one_of(3.0, 0.5)]
NormType = Annotated[float, lambda pick, max_norm: pick(2.0, 1.0, 3.0, math.inf) if max_norm else 2.0]
Mode = Literal["mean", "sum", "max"]
Sparse = Annotated[bool, one_of(True, False)]


def renormalised(table: Array, i: Array, max_norm: float | None, norm_type: float) -> Array:
    """Return a table in which no row that is looked up has a norm above `max_norm`."""
    if max_norm is None or not table.size:
        return np.array(table)
    rows = np.unique(i)
    norms = np.linalg.norm(table[rows], norm_type, 1, keepdims=True)
    return written(table, rows, table[rows] * (max_norm / np.maximum(norms, max_norm)))


def bagged(
    vectors: Array, is_kept: Array, offsets: Array | None, include_last_offset: bool, mode: str = "sum"
) -> Array:
    """Return the reduction of each bag's vectors, less those that are not kept. An empty bag gives zeros."""
    if offsets is None:
        count, owners = len(vectors), np.indices(is_kept.shape)[0]
    else:
        count = len(offsets) - include_last_offset
        owners = np.searchsorted(offsets, np.arange(len(vectors)), "right") - 1
    empty = np.zeros((count, vectors.shape[-1]))
    return combined(empty, owners[is_kept], vectors[is_kept], "amax" if mode == "max" else mode, include_self=False)


def is_word(i: Array, table: Array, padding_idx: int | None) -> Array:
    """Return whether each index is other than the padding's."""
    return np.asarray(i != (-1 if padding_idx is None else padding_idx % len(table)))


@specify.functional("exact non-finite")
def embedding(i: Words, table: Table) -> Array:
    return table[i]


@specify.functional("exact non-finite eager", name="embedding/sparse")
def sparse_embedding(i: Words, table: Table, sparse: Sparse) -> Array:
    return table[i]


@specify.functional("own-gradient", name="embedding/adjusted", precision=1e-6)
def adjusted_embedding(
    i: Words,
    table: Table,
    padding_idx: PaddingRow = None,
    max_norm: MaxNorm = None,
    norm_type: NormType = 2.0,
    scale_grad_by_freq: bool = False,
    *,
    pads_with_zeros: bool = False,
) -> tuple[Array, Array]:
    """It is a little imprecise by design, since a small number is added to a norm before that divides."""
    table = renormalised(table, i, max_norm, norm_type)
    if pads_with_zeros:
        return np.where(is_word(i, table, padding_idx)[..., None], table[i], 0), table
    return table[i], table


@specify.functional("selects")
def embedding_bag(
    i: Bags,
    table: Table,
    offsets: Offsets | None = None,
    mode: Mode = "mean",
    include_last_offset: bool = False,
    padding_idx: PaddingRow = None,
) -> Array:
    return bagged(table[i], is_word(i, table, padding_idx), offsets, include_last_offset, mode)


@specify.functional("non-finite", name="embedding_bag/weighted")
def weighted_bag(
    i: Bags,
    table: Table,
    weights: Annotated[Array, lambda i: real(*i.shape)],
    offsets: Offsets | None = None,
    include_last_offset: bool = False,
    padding_idx: PaddingRow = None,
) -> Array:
    return bagged(weights[..., None] * table[i], is_word(i, table, padding_idx), offsets, include_last_offset)


@specify.functional("eager", name="embedding_bag/sparse")
def sparse_bag(
    i: Bags,
    table: Table,
    sparse: Sparse,
    offsets: Offsets | None = None,
    mode: Literal["mean", "sum"] = "mean",
    include_last_offset: bool = False,
    padding_idx: PaddingRow = None,
) -> Array:
    return bagged(table[i], is_word(i, table, padding_idx), offsets, include_last_offset, mode)


@specify.functional("selects own-gradient", name="embedding_bag/adjusted", precision=1e-6)
def adjusted_bag(
    i: Annotated[Array, lambda m, n, b, k: index(b, k, below=m)],
    table: Table,
    mode: Mode = "mean",
    max_norm: MaxNorm = None,
    norm_type: NormType = 2.0,
    scale_grad_by_freq: Annotated[bool, lambda pick, mode: mode != "max" and pick(False, True)] = False,
) -> tuple[Array, Array]:
    """It is a little imprecise by design, since a small number is added to a norm before that divides."""
    table = renormalised(table, i, max_norm, norm_type)
    return bagged(table[i], is_word(i, table, None), None, False, mode), table


@specify.functional("exact", dtypes=["float32"])
def one_hot(
    i: Annotated[Array, lambda S, num_classes: index(*S, below=5 if num_classes == -1 else num_classes)],
    num_classes: Annotated[int, one_of(5, 1, 17, -1)],
) -> Array:
    """With -1, the last class is the largest index."""
    count = i.max() + 1 if num_classes == -1 else num_classes
    return np.eye(count)[i]
