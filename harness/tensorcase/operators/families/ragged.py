"""Ragged tensors of two axes, and indexing in which -1 stands for nothing.

An operand gives the values of all the rows. `splits` says where each row starts, and where the last one ends. Without
it there are two rows, and the first has a third of the values. An operation has a gradient only where its
documentation says so.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, Impossible, positive, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

Bounds = Sequence[int] | None


def splits_of(pick: Pick, values: Declared) -> Bounds:
    """Return one way to split some values into rows."""
    (count,) = values.shape
    ways = {
        "two rows": None,
        "one row": [0, count],
        "empty rows among them": [0, 0, count // 2, count // 2, count, count],
        "rows of one value first": [*range(min(count, 8)), count],
    }
    return ways[pick(*ways)]


def indices(pick: Pick, k: int, below: int) -> Declared:
    """Return indices into so many entries, which may include -1."""
    lowest = pick(0, -1)
    return tensor(f"np.floor(U * {below - lowest}) + {lowest}", k, dtypes=["int32", "int64"], repeats=True)


def initial_bound(pick: Pick, x: Declared, splits: Bounds, usual: int) -> int | None:
    """Return the value with which a maximum or a minimum starts. With None, the dtype decides an empty row's."""
    chosen: int | None = pick(usual, 1, None)
    if chosen is None and 0 in np.diff(bounds_of(x.shape[0], splits)):
        raise Impossible
    return chosen


Values = Annotated[Array, lambda n: real(n + 2)]
Splits = Annotated[Bounds, lambda pick, x: splits_of(pick, x)]
Entries = Annotated[Array, lambda pick, k, x: indices(pick, k, x.shape[0])]
Floor = Annotated[int | None, lambda pick, x, splits: initial_bound(pick, x, splits, -100)]
Ceiling = Annotated[int | None, lambda pick, x, splits: initial_bound(pick, x, splits, 100)]


def bounds_of(count: int, splits: Bounds) -> Sequence[int]:
    """Return where each row of so many values starts, and where the last one ends."""
    return splits or [0, count // 3, count]


def rows_of(values: Array, splits: Bounds) -> list[Array]:
    """Return the rows of a ragged tensor."""
    return np.split(values, bounds_of(len(values), splits)[1:-1])


def values_and_splits(rows: Sequence[Array]) -> tuple[Array, Array]:
    """Return the two parts of the ragged tensor that has these rows."""
    return np.concatenate([[], *rows]), np.cumsum([0, *map(len, rows)])


def with_initial(row: Array, initial_value: float | None) -> Array:
    """Return a row's values, followed by the initial one if there is one."""
    return row if initial_value is None else np.append(row, initial_value)


@specify.function("exact non-finite")
def index_select(
    x: Annotated[Array, lambda n, B: real(n + 1, *B[:1])],
    i: Entries,
    default_value: Annotated[int, lambda pick, x: pick(0, 3, -2) if len(x.shape) == 1 else 0] = 0,
) -> Array:
    return np.concatenate([x, np.full_like(x[:1], default_value)])[i]


@specify.syntax("assigns")
def index_add(
    x: Annotated[Array, lambda pick, n, c: real(n + 1) if pick("vector", "matrix") == "vector" else real(n + 1, c)],
    i: Entries,
    y: Annotated[Array, lambda k, x: real(k, *x.shape[1:], grad=False)],
) -> Array:
    sums = x.copy()
    np.add.at(sums, i[i >= 0], y[i >= 0])
    return sums


@specify.syntax()
def index_and_sum(
    x: Annotated[Array, lambda n: real(n + 1)],
    i: Annotated[Array, lambda n, k: tensor(f"np.floor(U * {n + 1})", k, dtypes=["int32", "int64"], repeats=True)],
    splits: Annotated[Bounds, lambda pick, i: splits_of(pick, i)] = None,
) -> Array:
    return np.array([x[row].sum() for row in rows_of(i, splits)])


@specify.syntax("exact own-gradient non-finite")
def create_ragged_tensor(x: Annotated[Array, lambda S2: real(*S2)]) -> Array:
    return x.ravel()


@specify.syntax("exact own-gradient non-finite")
def ragged_clone(x: Values, splits: Splits = None) -> Array:
    return x.copy()


@specify.syntax("exact non-finite")
def ragged_tolist(x: Values, splits: Splits = None) -> Array:
    return x.copy()


@specify.syntax("non-finite")
def ragged_sum(x: Values, initial_value: Annotated[float, one_of(2.0, -3.0)] = 0.0, splits: Splits = None) -> Array:
    return np.array([row.sum() + initial_value for row in rows_of(x, splits)])


@specify.syntax()
def ragged_logsumexp(
    x: Values, initial_value: Annotated[float, one_of(0.0, -1.5)] = -np.inf, splits: Splits = None
) -> Array:
    return np.array([np.logaddexp.reduce(with_initial(row, initial_value)) for row in rows_of(x, splits)])


@specify.syntax("selects own-gradient")
def ragged_max(x: Values, initial_value: Floor, splits: Splits = None) -> Array:
    return np.array([with_initial(row, initial_value).max() for row in rows_of(x, splits)])


@specify.syntax("selects own-gradient")
def ragged_min(x: Values, initial_value: Ceiling, splits: Splits = None) -> Array:
    return np.array([with_initial(row, initial_value).min() for row in rows_of(x, splits)])


@specify.syntax("selects", indices=[0])
def ragged_argmax(x: Values, initial_value: Floor, splits: Splits = None) -> Array:
    """Indices into all the values. It is -1 where none of a row's reaches the initial one."""
    bounds = np.array(bounds_of(len(x), splits))
    best = bounds[:-1] + np.array([with_initial(row, initial_value).argmax() for row in rows_of(x, splits)])
    return np.where(best < bounds[1:], best, -1)


@specify.syntax()
def ragged_normalize(
    x: Annotated[Array, lambda n: positive(n + 2)], log: Annotated[bool, one_of(True, False)], splits: Splits = None
) -> Array:
    rows = [row for row in rows_of(x, splits) if len(row)]
    return np.concatenate([row - np.logaddexp.reduce(row) if log else row / row.sum() for row in rows])


@specify.syntax("exact own-gradient non-finite")
def ragged_pad(
    x: Values,
    mode: Literal["constant", "replicate"],
    padding_value: Annotated[int, one_of(0, -7)],
    splits: Splits = None,
) -> Array:
    rows = rows_of(x, splits)
    width = max(map(len, rows))
    fills = [row[-1] if mode == "replicate" and len(row) else padding_value for row in rows]
    return np.array([np.append(row, np.full(width - len(row), fill)) for row, fill in zip(rows, fills)])


@specify.syntax("selects own-gradient", indices=[1])
def ragged_sort(
    x: Values, descending: bool = False, need_new2old_indexes: bool = False, splits: Splits = None
) -> Array | tuple[Array, Array]:
    row_numbers = np.searchsorted(bounds_of(len(x), splits), np.arange(len(x)), "right")
    order = np.lexsort((-x if descending else x, row_numbers))
    return (x[order], order) if need_new2old_indexes else x[order]


@specify.syntax(dtypes=["int32", "int64"])
def ragged_unique(
    x: Annotated[Array, lambda n: tensor("np.floor(3 * U) + 1", n + 2, repeats=True)],
    need_num_repeats: bool = False,
    splits: Splits = None,
) -> Array | tuple[Array, Array]:
    """The values of the distinct rows, and how often each row comes. Their order is free, so both are sorted."""
    rows = [tuple(row) for row in rows_of(x, splits)]
    values = np.sort(np.concatenate(list(set(rows))))
    return (values, np.sort([rows.count(row) for row in set(rows)])) if need_num_repeats else values


@specify.syntax("exact own-gradient non-finite")
def ragged_cat(
    x: Values, y: Annotated[Array, lambda k: real(k)], dim: Annotated[int, one_of(0, 1)]
) -> tuple[Array, Array]:
    first, second = rows_of(x, None), rows_of(y, None)
    return values_and_splits([np.concatenate(pair) for pair in zip(first, second)] if dim else first + second)


@specify.syntax("own-gradient")
def ragged_remove_values_leq(
    x: Values, cutoff: Annotated[int, one_of(0, 2, -1, 100)], splits: Splits = None
) -> tuple[Array, Array]:
    return values_and_splits([row[row > cutoff] for row in rows_of(x, splits)])


@specify.syntax("exact own-gradient non-finite")
def ragged_index(
    x: Annotated[Array, lambda n: real(min(n, 4099) + 2)],
    i: Annotated[Array, lambda pick, k, splits: indices(pick, min(k, 515), len(splits) - 1 if splits else 2)],
    splits: Splits = None,
) -> tuple[Array, Array]:
    rows = [*rows_of(x, splits), x[:0]]
    return values_and_splits([rows[each] for each in i])
