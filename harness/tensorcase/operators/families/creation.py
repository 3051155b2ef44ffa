"""Functions that make a tensor. A random one gets the settings that make its answer certain.

A function that takes no tensor is given the dtype of an operand `x`, so that it meets every dtype. One whose answer
would be unwritten memory is followed by a fill with ones.
"""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from tensorcase.model.dtypes import ALL, FLOATS, INTEGERS
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, Impossible, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

LONGEST = 67  # entries along an axis of a result. Half precision can count that far
IN_NUMPY = [dtype for dtype in ALL if dtype != "bfloat16"]
INDEX_DTYPES = ["int64", "int32"]
ALONG_AN_AXIS = "truncates resamples"
COPIES = "exact non-finite reshapes leaves"
ASKED = "as-asked casts"


def stepped_end(n: int, start: float, step: float, overshoot: float) -> float:
    """Return the end of a range, which lies some steps and a part of one from its start."""
    return start + min(n, LONGEST) * step + overshoot


def whole_end(pick: Pick, n: int, start: int, step: int) -> float:
    """Return an end that a step reaches exactly, or one that lies just past that."""
    return stepped_end(n, start, step, pick(0, 1) * (1 if step > 0 else -1))


def fractional_end(pick: Pick, n: int, start: float, step: float) -> float:
    """Return an end halfway between two steps, or on one if no rounding can move it."""
    share = pick(0.5, 0.0)
    if not share and step % 0.125:
        raise Impossible
    return stepped_end(n, start, step, share * step)


def in_memory_format(shape: Sequence[int], memory_format: str) -> list[int]:
    """Return the shape, or its last axes at the one rank that a memory format has."""
    rank = {"channels_last": 4, "channels_last_3d": 5}.get(memory_format)
    return [2, 3, 2, 3, *shape][-rank:] if rank else list(shape)


def dropout_input(pick: Pick, n: int, c: int, h: int, w: int, rank: int) -> Declared:
    """Return an input with so many spatial axes. With two, an unbatched one would be taken for a batch."""
    is_batched = rank == 2 or pick("batched", "unbatched") == "batched"
    return real(*([n] if is_batched else []), c, *[2, h, w][-rank:])


Lender = Annotated[Array, lambda: real(grad=False)]
Owner = Annotated[Array, lambda n: real(n, grad=False)]
Tensor = Annotated[Array, lambda S1: real(*S1, grad=False)]
Formatted = Annotated[Array, lambda S1, memory_format: real(*in_memory_format(S1, memory_format), grad=False)]
Raw = Annotated[Array, lambda S1: real(*S1, raw=True)]
Certain = Annotated[Array, lambda S1: tensor("np.round(U)", *S1, grad=False, repeats=True)]
Size = Annotated[Sequence[int], lambda S: [min(each, LONGEST) for each in S]]
Rows = Annotated[int, lambda m: min(m, LONGEST)]
Columns = Annotated[int, lambda n: min(n, LONGEST)]
Fill = Annotated[float, lambda number: number(3)]
Dtype = Annotated[str, one_of("float64", "float32", "float16", "int64", "int32", "bool", "complex64")]
LikeFormat = Annotated[str, one_of("contiguous_format", "channels_last", "channels_last_3d")]
Data = Annotated[Any, one_of([1, 2], [[1, 0], [3, 4]], 3, [], [0.5, 2.25])]
Low = Annotated[int, one_of(2, 0, -3, 100)]
High = Annotated[int, lambda low: low + 1]
Probability = Annotated[float, lambda pick, training: pick(1.0, 0.0) if training else pick(1.0, 0.0, 0.25)]


@specify.factory("exact")
def zeros(x: Lender, size: Size) -> Array:
    return np.zeros(size)


@specify.factory("exact")
def ones(x: Lender, size: Size) -> Array:
    return np.ones(size)


@specify.factory("exact truncates")
def full(x: Lender, size: Size, fill_value: Fill) -> Array:
    return np.full(size, fill_value)


@specify.syntax("exact")
def empty(
    x: Lender,
    size: Annotated[
        Sequence[int], lambda S, memory_format: in_memory_format([min(each, LONGEST) for each in S], memory_format)
    ],
    memory_format: Annotated[str, one_of("channels_last", "channels_last_3d")] = "contiguous_format",
) -> Array:
    return np.ones(size)


@specify.factory("exact")
def eye(
    x: Lender,
    rows: Rows,
    columns: Annotated[
        int | None, lambda pick, n: min(n, LONGEST) if pick("given", "square") == "given" else None
    ] = None,
) -> Array:
    return np.eye(rows, columns)


@specify.syntax(ALONG_AN_AXIS, name="range", each={"is_closed": [True]})
@specify.syntax(ALONG_AN_AXIS)
def arange(
    x: Lender,
    end: Annotated[float, whole_end],
    start: Annotated[float, one_of(1, -3, 100)] = 0,
    step: Annotated[float, one_of(2, -1, -3)] = 1,
    *,
    is_closed: bool = False,
) -> Array:
    """A closed range includes its end."""
    steps = (end - start) / step
    return start + step * np.arange(math.floor(steps) + 1 if is_closed else math.ceil(steps))


# What an integer dtype makes of a fractional step is undefined.
@specify.syntax("resamples", name="range/fractions", each={"is_closed": [True]}, dtypes=FLOATS)
@specify.syntax("resamples", name="arange/fractions", dtypes=FLOATS)
def fractional_arange(
    x: Lender,
    end: Annotated[float, fractional_end],
    start: Annotated[float, one_of(0.5, 0.0, -1.25)],
    step: Annotated[float, one_of(0.25, 0.1, 1.0, -0.5, -0.3)],
    *,
    is_closed: bool = False,
) -> Array:
    return arange(x, end, start, step, is_closed=is_closed)


@specify.syntax(ALONG_AN_AXIS, name="linspace/float32", dtypes=["float32"])
@specify.factory(ALONG_AN_AXIS)
def linspace(
    x: Lender,
    start: Annotated[float, one_of(0, 7, -2.5, 0.1)],
    end: Annotated[float, one_of(7, 0, -1.25, 100)],
    steps: Rows,
) -> Array:
    return np.linspace(start, end, steps)


@specify.factory("resamples", dtypes=FLOATS)
def logspace(
    x: Lender,
    start: Annotated[float, one_of(0, 3, -1.5)],
    end: Annotated[float, one_of(3, 0, -0.25)],
    steps: Rows,
    base: Annotated[float, one_of(2.0, 0.5, 1.0)] = 10.0,
) -> Array:
    return base ** np.linspace(start, end, steps)


def window(symmetric: Callable[[int], Array], length: int, periodic: bool) -> Array:
    """Return a window. A periodic one is the next longer symmetric one without its last value. A lone value is 1."""
    if length <= 1:
        return np.ones(length)
    return symmetric(length + periodic)[:length]


@specify.factory(ALONG_AN_AXIS, name="{shape}_window", each={"shape": ("bartlett", "blackman", "hann")})
def fixed_window(x: Lender, window_length: Rows, periodic: bool = True, *, shape: str = "hann") -> Array:
    return window(np.hanning if shape == "hann" else getattr(np, shape), window_length, periodic)


@specify.factory(ALONG_AN_AXIS)
def hamming_window(
    x: Lender,
    window_length: Rows,
    periodic: bool = True,
    alpha: Annotated[float, one_of(0.75, 1.0)] = 0.54,
    beta: Annotated[float, one_of(0.25, 0.0)] = 0.46,
    *,
    lone_is_one: bool = False,
) -> Array:
    if window_length == 1 and alpha + beta != 1 and not lone_is_one:
        raise ValueError("a lone value may be 1, or the window's peak")
    return window(lambda count: alpha - beta * np.cos(np.linspace(0, 2 * np.pi, count)), window_length, periodic)


@specify.factory("resamples", dtypes=FLOATS)
def kaiser_window(
    x: Lender, window_length: Rows, periodic: bool = True, beta: Annotated[float, one_of(2.5, 0.0, 8.0)] = 12.0
) -> Array:
    return window(lambda count: np.kaiser(count, beta), window_length, periodic)


@specify.factory("resamples", name="{kind}", call="fft.{kind}", each={"kind": ("fftfreq", "rfftfreq")}, dtypes=FLOATS)
def frequencies(
    x: Lender,
    length: Annotated[int, lambda m: min(m, LONGEST) + 1],
    d: Annotated[float, one_of(0.5, 3.0, 0.1, -2.0)] = 1.0,
    *,
    kind: str = "fftfreq",
) -> Array:
    return getattr(np.fft, kind)(length, d)


@specify.factory("exact", name="{side}_indices", each={"side": ("tril", "triu")}, dtypes=INDEX_DTYPES)
def triangle_indices(
    x: Lender,
    rows: Rows,
    columns: Columns,
    offset: Annotated[int, one_of(1, -1, 2, -2, 70, -70)] = 0,
    *,
    side: str = "",
) -> Array:
    return np.array(np.nonzero(getattr(np, side)(np.ones((rows, columns)), offset)))


@specify.method("exact reshapes", name="new_{content}", each={"content": ("zeros", "ones", "empty")})
def new(x: Owner, size: Size, *, content: str = "zeros") -> Array:
    return np.zeros(size) if content == "zeros" else np.ones(size)


@specify.method(f"{ASKED} reshapes", name="new_{content}/dtype", each={"content": ("zeros", "ones", "empty")})
def new_in_dtype(x: Owner, size: Size, dtype: Dtype, *, content: str = "zeros") -> Array:
    return new(x, size, content=content)


@specify.method("exact truncates reshapes")
def new_full(x: Owner, size: Size, fill_value: Fill) -> Array:
    return np.full(size, fill_value)


@specify.method(f"{ASKED} reshapes", name="new_full/dtype")
def new_full_in_dtype(x: Owner, size: Size, fill_value: Annotated[float, one_of(3, 0, -2.5)], dtype: Dtype) -> Array:
    return np.full(size, fill_value).astype(dtype)


@specify.method("exact truncates reshapes")
def new_tensor(x: Tensor, data: Data) -> Array:
    return np.array(data)


@specify.method(f"{ASKED} reshapes", name="new_tensor/dtype")
def new_tensor_in_dtype(x: Tensor, data: Data, dtype: Dtype) -> Array:
    return np.array(data).astype(dtype)


@specify.syntax("exact")
def empty_like(x: Formatted, memory_format: LikeFormat = "preserve_format") -> Array:
    return np.ones(x.shape)


@specify.syntax(ASKED, name="empty_like/dtype")
def empty_like_in_dtype(x: Tensor, dtype: Dtype) -> Array:
    return np.ones(x.shape)


@specify.function(COPIES, dtypes=IN_NUMPY)
def asarray(x: Raw, copy: Annotated[bool | None, one_of(True, False)] = None) -> Array:
    return np.array(x)


@specify.function(f"{ASKED} reshapes leaves", name="asarray/dtype", dtypes=IN_NUMPY)
def asarray_in_dtype(
    x: Annotated[Array, lambda S1: tensor("np.floor(4 * U)", *S1, raw=True, repeats=True)], dtype: Dtype
) -> Array:
    return x.real.astype(dtype)


@specify.function(COPIES, dtypes=IN_NUMPY)
def as_tensor(x: Raw) -> Array:
    return np.array(x)


@specify.syntax("exact non-finite leaves", dtypes=IN_NUMPY)
def frombuffer(
    x: Raw,
    count: Annotated[int, lambda pick, x, offset: min(pick(-1, 1, 5), max(math.prod(x.shape) - offset, 1))] = -1,
    offset: Annotated[int, lambda pick, x: min(pick(0, 1, 3), math.prod(x.shape) // 2)] = 0,
) -> Array:
    """The offset counts elements."""
    return x.ravel()[offset:][: None if count < 0 else count]


@specify.function("reshapes eager")
def bernoulli(x: Certain, p: Annotated[float | None, one_of(0.0, 1.0)] = None) -> Array:
    return np.array(x) if p is None else np.full(x.shape, p)


@specify.syntax("eager")
def poisson(x: Tensor) -> Array:
    """Each rate is 0 times an element of `x`."""
    return np.zeros(x.shape)


@specify.syntax("casts eager")
def binomial(
    x: Certain,
    count: Annotated[Array, lambda x: tensor("np.floor(40 * U)", *x.shape, grad=False, repeats=True)] | None = None,
) -> Array:
    """`x` is each probability, and without `count` also each number of trials."""
    return np.array(x) if count is None else count * x


@specify.syntax("reshapes eager")
def normal(
    x: Tensor, std: Annotated[Array, lambda x: tensor("0 * U", *x.shape, grad=False, repeats=True)] | None = None
) -> Array:
    """`x` is each mean. The deviation is 0, as a tensor or as a number."""
    return np.array(x)


@specify.syntax("eager", name="normal/size", dtypes=FLOATS)
def normal_of_size(x: Lender, mean: Annotated[float, one_of(2.0, 0.0, -0.3)], size: Size) -> Array:
    return np.full(size, mean)


@specify.function("eager")
def multinomial(
    x: Annotated[
        Array, lambda pick, m, n: tensor("U == U.max(-1, keepdims=True)", *[m, n + 1][-pick(2, 1) :], grad=False)
    ],
    num_samples: Annotated[int, lambda pick, replacement: pick(1, 2, 17) if replacement else 1],
    replacement: bool = False,
) -> Array:
    """One class of each row has all the weight."""
    return np.repeat(x.argmax(-1)[..., None], num_samples, -1)


@specify.method("assigns eager", call="uniform_", dtypes=FLOATS)
def uniform(x: Tensor, low: Annotated[float, one_of(2, 0, -0.3)], high: Annotated[float, lambda low: low]) -> Array:
    return np.full(x.shape, low)


@specify.method("assigns eager", call="random_")
def random(x: Tensor, low: Low, high: High) -> Array:
    return np.full(x.shape, low)


@specify.factory("eager", dtypes=[*INTEGERS, *FLOATS])
def randint(x: Lender, low: Low, high: High, size: Size) -> Array:
    return np.full(size, low)


@specify.function("eager")
def randint_like(x: Formatted, low: Low, high: High, memory_format: LikeFormat = "preserve_format") -> Array:
    return np.full(x.shape, low)


@specify.function(f"{ASKED} eager", name="randint_like/dtype")
def randint_like_in_dtype(x: Tensor, low: Low, high: High, dtype: Dtype) -> Array:
    return np.full(x.shape, low)


@specify.functional(name="dropout{rank}d", each={"rank": (1, 2, 3)})
def channel_dropout(
    x: Annotated[Array, dropout_input],
    p: Probability,
    training: bool = True,
    channels_last: bool = False,
    *,
    rank: int = 2,
) -> Array:
    return x * (1 - p) if training else np.array(x)


@specify.function()
def feature_dropout(
    x: Annotated[Array, lambda S2: real(*S2)], p: Probability, training: Annotated[bool, one_of(True, False)]
) -> Array:
    return channel_dropout(x, p, training)


@specify.functional(name="feature_alpha_dropout", each={"by_channel": [True]})
@specify.functional()
def alpha_dropout(
    x: Annotated[Array, lambda S1, by_channel: real(*S1, 2) if by_channel else real(*S1)],
    p: Annotated[float, lambda pick, training: 0.0 if training else pick(0.0, 1.0, 0.25)],
    training: bool = True,
    *,
    by_channel: bool = False,
) -> Array:
    """No scale keeps the variance when everything is dropped, so in training nothing is."""
    return np.array(x)
