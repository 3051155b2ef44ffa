"""Reads and writes with brackets, which NumPy defines.

No subscript has an integer apart from an index tensor, unless the tensor comes first. NumPy takes the integer in
`x[0, :, i]` for another index tensor, which moves their axis to the front. Others apply it first, and no standard says.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.positions import Input, distinct, inside, quarters, written
from tensorcase.operators.signature import Declared, Impossible, index, mask, put, real

specify = Family()
SPECIFICATIONS = specify.specifications

READS, WRITES = "exact non-finite", "exact non-finite assigns"
MOST_LISTED = 130  # booleans, which a script writes out
Broadcast = Callable[[Sequence[int]], list[int]]


def subscript(pick: Pick, *shape: int, below: int) -> Declared:
    """Return an index for brackets. It is never narrow, since there uint8 is a mask."""
    return index(*shape, below=below, signed=pick(False, True), narrow=False)


def targets(pick: Pick, count: int, size: int) -> Declared:
    """Return an index to write through, with `count` quarters of an axis's positions and none of them twice."""
    return distinct(quarters(count, size), below=size, signed=pick(False, True), narrow=False)


def truths(*shape: int) -> Declared:
    """Return a mask for brackets."""
    return mask(*shape, dtypes=["bool"])


def listed(pick: Pick, size: int) -> list[Any]:
    """Return a Python list that indexes an axis of this size."""
    chosen: list[Any] | str = pick([0], [0, -1, 0], [[-1], [0]], [], "booleans")
    if isinstance(chosen, list):
        return chosen
    if size > MOST_LISTED:
        raise Impossible
    return [position % 2 == 0 for position in range(size)]


def source(broadcast: Broadcast, x: Declared, *key: Any) -> Declared:
    """Return a value to assign to `x[key]`. Among `key` may be declared indices."""
    entries = tuple(np.zeros(each.shape, "int64") if isinstance(each, Declared) else each for each in key)
    try:
        shape = np.broadcast_to(False, x.shape)[entries].shape
    except IndexError:  # an integer on an empty axis
        raise Impossible from None
    return real(*broadcast(shape), scalar=True)


Matrix = Annotated[Array, lambda S2: real(*S2)]
Cube = Annotated[Array, lambda c, h, w: real(c, h, w)]
Images = Annotated[Array, lambda n, c, h, w: real(n, c, h, w)]
Entry = Annotated[int | None, one_of(0, None, -1)]  # None makes a new axis
# The usual last axis has 3 entries, and 99 is past the end of most.
Start = Annotated[int | None, one_of(0, 1, -2, None, 3, 99, -99)]
Stop = Annotated[int | None, one_of(-1, 0, 2, 3, 99, -99)]
Step = Annotated[int | None, one_of(1, 2, -1, None, -2, 99)]
# A slice that stands beside other entries has fewer values.
FewStarts = Annotated[int | None, one_of(1, -2)]
FewStops = Annotated[int | None, one_of(-1)]
FewSteps = Annotated[int | None, one_of(2, -1)]


@specify.syntax(READS, name="getitem/integer", call="x[:, i]")
def get_integer(x: Matrix, i: Annotated[int, lambda pick, S2: inside(pick, S2[1])]) -> Array:
    return x[:, i]


@specify.syntax(READS, name="getitem/slice", call="x[..., start:stop:step]")
def get_slice(x: Input, start: Start, step: Step, stop: Stop = None) -> Array:
    return x[..., start:stop:step]


@specify.syntax(READS, name="getitem/basic", call="x[first, start:stop:step, ..., last, ::step]")
def get_basic(
    x: Images,
    first: Entry,
    last: Entry,
    start: FewStarts = None,
    stop: FewStops = None,
    step: FewSteps = None,
) -> Array:
    return x[first, start:stop:step, ..., last, ::step]


@specify.syntax(READS, name="getitem/index", call="x[i]")
def get_index(
    x: Input, i: Annotated[Array, lambda pick, S1, B, k: subscript(pick, *B, *[k][: pick(1, 0)], below=S1[0])]
) -> Array:
    return np.asarray(x[i])


@specify.syntax(READS, name="getitem/inner", call="x[..., i]")
def get_inner(
    x: Matrix, i: Annotated[Array, lambda pick, S2, k: subscript(pick, *pick([], [2]), k, below=S2[-1])]
) -> Array:
    return x[..., i]


@specify.syntax(READS, name="getitem/pair", call="x[i, j]")
def get_pair(
    x: Matrix,
    i: Annotated[Array, lambda pick, S2, k: subscript(pick, k, below=S2[0])],
    j: Annotated[Array, lambda pick, S2, k: subscript(pick, *[[k], [1], [2, 1]][pick(0, 1, 2)], below=S2[1])],
) -> Array:
    return x[i, j]


@specify.syntax(READS, name="getitem/mixed", call="x[first, i, start:stop:step]")
def get_mixed(
    x: Cube,
    first: Entry,
    i: Annotated[Array, lambda pick, x, first, k: subscript(pick, k, below=x.shape[0 if first is None else 1])],
    start: FewStarts = None,
    stop: FewStops = None,
    step: FewSteps = None,
) -> Array:
    return x[first, i, start:stop:step]


@specify.syntax(READS, name="getitem/apart", call="x[i, start:stop:step, j, last]")
def get_apart(
    x: Images,
    i: Annotated[Array, lambda pick, n, k: subscript(pick, k, below=n)],
    j: Annotated[Array, lambda pick, h, k: subscript(pick, *[[k], [2, 1], []][pick(0, 1, 2)], below=h)],
    last: Entry,
    start: FewStarts = None,
    stop: FewStops = None,
    step: FewSteps = None,
) -> Array:
    return x[i, start:stop:step, j, last]


@specify.syntax(READS, name="getitem/between", call="x[:, i, between, j]")
def get_between(
    x: Images,
    i: Annotated[Array, lambda pick, c, k: subscript(pick, k, below=c)],
    between: Entry,
    j: Annotated[Array, lambda pick, between, h, w, k: subscript(pick, k, below=h if between is None else w)],
) -> Array:
    """A new axis parts the indices, so that their axis comes first. An integer does not."""
    return x[:, i, between, j]


@specify.syntax(READS, name="getitem/list", call="x[..., i]")
def get_list(x: Input, i: Annotated[list[Any], lambda pick, S1: listed(pick, S1[-1])]) -> Array:
    return x[..., i]


@specify.syntax(READS, name="getitem/mask", call="x[m]")
def get_mask(x: Input, m: Annotated[Array, lambda pick, S1: truths(*S1[: pick(9, 1, 2)])]) -> Array:
    return x[m]


@specify.syntax(READS, name="getitem/inner-mask", call="x[start:stop:step, ..., m]")
def get_inner_mask(
    x: Cube,
    m: Annotated[Array, lambda pick, x: truths(*x.shape[pick(2, 1) :])],
    start: FewStarts = None,
    stop: FewStops = None,
    step: FewSteps = None,
) -> Array:
    return x[start:stop:step, ..., m]


@specify.syntax(WRITES, name="setitem/integer", call="x[i] = y")
def set_integer(
    x: Matrix,
    i: Annotated[int, lambda pick, S2: inside(pick, S2[0])],
    y: Annotated[Array, lambda broadcast, S2: real(*broadcast(S2[1:]), scalar=True)],
) -> Array:
    return written(x, i, y)


@specify.syntax(WRITES, name="setitem/slice", call="x[..., start:stop:step] = y")
def set_slice(
    x: Input,
    y: Annotated[Array, lambda broadcast, x, start, stop, step: source(broadcast, x, ..., slice(start, stop, step))],
    step: Annotated[int | None, one_of(2, 1, -1, None, -2, 99)],
    start: Start = None,
    stop: Stop = None,
) -> Array:
    return written(x, np.s_[..., start:stop:step], y)


@specify.syntax(WRITES, name="setitem/basic", call="x[first, start:stop:step, ..., last, ::step] = y")
def set_basic(
    x: Images,
    y: Annotated[
        Array,
        lambda broadcast, x, first, last, start, stop, step: source(
            broadcast, x, *np.s_[first, start:stop:step, ..., last, ::step]
        ),
    ],
    first: Entry,
    last: Entry,
    start: FewStarts = None,
    stop: FewStops = None,
    step: FewSteps = None,
) -> Array:
    return written(x, np.s_[first, start:stop:step, ..., last, ::step], y)


@specify.syntax(WRITES, name="setitem/index", call="x[i] = y")
def set_index(
    x: Input,
    i: Annotated[Array, lambda pick, S1, k: targets(pick, k, S1[0])],
    y: Annotated[Array, lambda broadcast, S1, i: real(*broadcast(put(S1, 0, i.shape[0])), scalar=True)],
) -> Array:
    return written(x, i, y)


@specify.syntax(WRITES, name="setitem/inner", call="x[..., i] = y")
def set_inner(
    x: Input,
    i: Annotated[Array, lambda pick, S1, k: targets(pick, k, S1[-1])],
    y: Annotated[Array, lambda broadcast, S1, i: real(*broadcast(put(S1, -1, i.shape[0])), scalar=True)],
) -> Array:
    return written(x, (..., i), y)


@specify.syntax(WRITES, name="setitem/mixed", call="x[first, i, start:stop:step] = y")
def set_mixed(
    x: Cube,
    first: Entry,
    i: Annotated[Array, lambda pick, x, first, k: targets(pick, k, x.shape[0 if first is None else 1])],
    y: Annotated[
        Array,
        lambda broadcast, x, first, i, start, stop, step: source(broadcast, x, first, i, slice(start, stop, step)),
    ],
    start: FewStarts = None,
    stop: FewStops = None,
    step: FewSteps = None,
) -> Array:
    return written(x, np.s_[first, i, start:stop:step], y)


@specify.syntax(WRITES, name="setitem/apart", call="x[i, start:stop:step, j] = y")
def set_apart(
    x: Cube,
    i: Annotated[Array, lambda pick, x, k: targets(pick, k, x.shape[0])],
    j: Annotated[Array, lambda pick, x, i: subscript(pick, *i.shape[: pick(1, 0)], below=x.shape[2])],
    y: Annotated[
        Array, lambda broadcast, x, i, j, start, stop, step: source(broadcast, x, i, slice(start, stop, step), j)
    ],
    start: FewStarts = None,
    stop: FewStops = None,
    step: FewSteps = None,
) -> Array:
    return written(x, np.s_[i, start:stop:step, j], y)


@specify.syntax(WRITES, name="setitem/mask", call="x[m] = y")
def set_mask(
    x: Input, m: Annotated[Array, lambda S1: truths(*S1)], y: Annotated[Array, lambda: real(scalar=True)]
) -> Array:
    return written(x, m, y)


@specify.syntax(WRITES, name="setitem/row-mask", call="x[m] = y")
def set_row_mask(
    x: Matrix,
    m: Annotated[Array, lambda S2: truths(S2[0])],
    y: Annotated[Array, lambda broadcast, S2: real(*broadcast(S2[1:]), scalar=True)],
) -> Array:
    return written(x, m, y)


@specify.syntax(WRITES, name="setitem/inner-mask", call="x[..., m] = y")
def set_inner_mask(
    x: Matrix,
    m: Annotated[Array, lambda S2: truths(S2[-1])],
    y: Annotated[Array, lambda broadcast, S2: real(*broadcast(S2[:-1]), 1, scalar=True)],
) -> Array:
    return written(x, (..., m), y)


@specify.syntax(WRITES, name="setitem/masked-update", call="x[m] = y[m]")
def set_masked(x: Input, m: Annotated[Array, lambda S1: truths(*S1)], y: Input) -> Array:
    return written(x, m, y[m])
