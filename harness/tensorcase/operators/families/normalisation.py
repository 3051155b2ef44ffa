"""Normalisation, and distances between vectors."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.definition import Array, Family, one_of
from tensorcase.operators.signature import Declared, put, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications


def batch(n: int, c: int, h: int, w: int, rank: int, channels_last: bool = False, grad: bool = True) -> Declared:
    """Return an operand of `n` samples with `c` channels and `rank` spatial axes."""
    spatial = [2, h, w][3 - rank :]
    return real(n, *spatial, c, grad=grad) if channels_last else real(n, c, *spatial, grad=grad)


def compared_with(shape: Sequence[int], dim: int, broadcast: Callable[[Sequence[int]], list[int]]) -> Declared:
    """Return an operand that broadcasts to a shape. It lacks axes only where `dim` still means the same one."""
    own = broadcast(shape)
    missing = 0 if dim == -1 and own else len(shape) - len(own)
    return real(*[1] * missing, *own)


Batch = Annotated[Array, lambda n, c, h, w, pick, channels_last: batch(n, c, h, w, pick(2, 1, 3, 0), channels_last)]
PerChannel = Annotated[Array, lambda c: real(c)]
PerGroupedChannel = Annotated[Array, lambda c, num_groups: real(c * num_groups)]
Mean = Annotated[Array, lambda c: real(c, grad=False)]
Variance = Annotated[Array, lambda c: tensor("U + 0.5", c, grad=False, repeats=True)]
WithAxes = Annotated[Array, lambda S1: real(*S1)]
LastAxes = Annotated[list[int], lambda S1, pick: S1[-pick(1, 2, 5) :]]
PerElement = Annotated[Array, lambda normalized_shape: real(*normalized_shape)]
Eps = Annotated[float, one_of(2**-10)]  # float32 holds it, and some kernels refuse more than 0.001
Momentum = Annotated[float, one_of(0.25, 0.0, 1.0)]
Order = Annotated[float, one_of(1.0, 3.0, 1.5, math.inf)]


def standardised(x: Array, axes: Sequence[int], eps: float) -> Array:
    """Return `x` with a mean of 0 and a variance of nearly 1 over these axes."""
    if not x.size:
        return x + 0
    centred = x - x.mean(tuple(axes), keepdims=True)
    result: Array = centred / np.sqrt((np.abs(centred) ** 2).mean(tuple(axes), keepdims=True) + eps)
    return result


def affine(x: Array, weight: Array | None, bias: Array | None = None) -> Array:
    """Return `x * weight + bias`, leaving out whichever is None."""
    scaled = x if weight is None else x * weight
    return scaled if bias is None else scaled + bias


def to_last(x: Array, channels_last: bool = False) -> Array:
    """Return a batch with its channels on the last axis."""
    return x if channels_last else np.moveaxis(x, 1, -1)


def from_last(x: Array, channels_last: bool = False) -> Array:
    """Return a batch with its channels moved back to where `to_last` found them."""
    return x if channels_last else np.moveaxis(x, -1, 1)


def p_norm(x: Array, p: float, axes: Any) -> Array:
    """Return the p-norm over an axis or a list of them, which are kept with size 1."""
    over = tuple(axes) if isinstance(axes, list) else axes
    if p == np.inf:
        return np.asarray(np.abs(x).max(over, keepdims=True, initial=0))
    return np.asarray((np.abs(x) ** p).sum(over, keepdims=True) ** (1 / p))


@specify.functional("compound")
def layer_norm(
    x: WithAxes,
    normalized_shape: LastAxes,
    weight: PerElement | None = None,
    bias: PerElement | None = None,
    eps: Eps = 1e-5,
) -> Array:
    return affine(standardised(x, range(-len(normalized_shape), 0), eps), weight, bias)


@specify.functional()
def rms_norm(x: WithAxes, normalized_shape: LastAxes, weight: PerElement | None = None, eps: Eps = 1e-5) -> Array:
    if np.iscomplexobj(affine(x, weight)):
        raise ValueError("the documented formula squares its elements, which is a size only for real ones")
    mean_square = (x**2).mean(tuple(range(-len(normalized_shape), 0)), keepdims=True)
    return affine(x / np.sqrt(mean_square + eps), weight)


# batch_norm has three signatures, since they differ in the operands that they need and the results that they give.
@specify.functional("compound")
def batch_norm(
    x: Batch,
    mean: Mean,
    variance: Variance,
    weight: PerChannel | None = None,
    bias: PerChannel | None = None,
    training: Annotated[bool, lambda pick, use_global_stats: bool(use_global_stats) and pick(False, True)] = False,
    eps: Annotated[float, one_of(0.5, 0.0)] = 1e-5,
    channels_last: bool = False,
    use_global_stats: Annotated[bool | None, one_of(True)] = None,
) -> Array:
    """Normalise by the given statistics."""
    normalised = (to_last(x, channels_last) - mean) / np.sqrt(variance + eps)
    return from_last(affine(normalised, weight, bias), channels_last)


@specify.functional("compound", name="batch_norm/training")
def batch_norm_in_training(
    x: Batch,
    weight: PerChannel | None = None,
    bias: PerChannel | None = None,
    training: Annotated[bool, lambda pick, use_global_stats: use_global_stats is None or pick(True, False)] = True,
    eps: Eps = 1e-5,
    channels_last: bool = False,
    use_global_stats: Annotated[bool | None, one_of(False)] = None,
) -> Array:
    """Normalise by the batch's own statistics."""
    if x.size == x.shape[-1 if channels_last else 1]:
        raise ValueError("a channel needs two values to have a variance")
    normalised = standardised(to_last(x, channels_last), range(x.ndim - 1), eps)
    return from_last(affine(normalised, weight, bias), channels_last)


@specify.functional("compound eager", name="batch_norm/running", dtypes=FLOATS)
def batch_norm_with_updates(
    x: Annotated[
        Array, lambda n, c, h, w, pick, channels_last: batch(n, c, h, w, pick(2, 1, 3, 0), channels_last, grad=False)
    ],
    mean: Mean,
    variance: Variance,
    momentum: Momentum,
    channels_last: bool = False,
    *,
    momentum_keeps: bool = False,
    correction: int = 1,
) -> tuple[Array, Array, Array]:
    """Return the running mean and variance after a step of training, and that step's result before them.

    With `momentum_keeps`, the momentum is the share of the old statistics and not of the batch's.
    `correction` is taken from the count by which the batch's variance is divided.
    """
    samples, axes = to_last(x, channels_last), tuple(range(x.ndim - 1))
    if x.size <= mean.size:
        raise ValueError("a channel needs two values to have a variance")
    share = 1 - momentum if momentum_keeps else momentum
    new_mean = (1 - share) * mean + share * samples.mean(axes)
    new_variance = (1 - share) * variance + share * samples.var(axes, ddof=correction)
    return batch_norm_in_training(x, channels_last=channels_last), new_mean, new_variance


@specify.functional("compound")
def instance_norm(
    x: Annotated[Array, lambda n, c, h, w, pick: batch(n, c, h, w, pick(2, 1, 3))],
    weight: PerChannel | None = None,
    bias: PerChannel | None = None,
    eps: Eps = 1e-5,
) -> Array:
    return from_last(affine(to_last(standardised(x, range(2, x.ndim), eps)), weight, bias))


@specify.functional("compound eager", name="instance_norm/running", dtypes=FLOATS)
def instance_norm_with_updates(
    x: Annotated[Array, lambda n, c, h, w, pick: batch(n, c, h, w, pick(2, 1, 3), grad=False)],
    mean: Mean,
    variance: Variance,
    momentum: Momentum,
    use_input_stats: bool = True,
) -> tuple[Array, Array]:
    """Return the result and the running mean. No documentation says which estimate updates the running variance."""
    if not x.size:
        raise ValueError("an empty batch has no statistics")
    if not use_input_stats:
        return batch_norm(x, mean, variance), mean + 0
    return instance_norm(x), (1 - momentum) * mean + momentum * x.mean((0, *range(2, x.ndim)))


@specify.functional("compound")
def group_norm(
    x: Annotated[
        Array,
        lambda n, c, h, w, pick, num_groups, channels_last: batch(
            n, c * num_groups, h, w, pick(2, 1, 3, 0), channels_last
        ),
    ],
    num_groups: Annotated[int, one_of(2, 1, 3)],
    weight: PerGroupedChannel | None = None,
    bias: PerGroupedChannel | None = None,
    eps: Eps = 1e-5,
    channels_last: bool = False,
) -> Array:
    samples = to_last(x, channels_last)
    grouped = samples.reshape((*samples.shape[:-1], num_groups, samples.shape[-1] // num_groups))
    normalised = standardised(grouped, [*range(1, x.ndim - 1), -1], eps).reshape(samples.shape)
    return from_last(affine(normalised, weight, bias), channels_last)


@specify.functional("compound")
def local_response_norm(
    x: Annotated[Array, lambda n, c, h, w, pick, channels_last: batch(n, c, h, w, pick(2, 1, 3), channels_last)],
    size: Annotated[int, one_of(3, 1, 2, 7)],
    alpha: Annotated[float, one_of(0.5)] = 1e-4,
    beta: Annotated[float, one_of(0.5, 1.0)] = 0.75,
    k: Annotated[float, one_of(2.0)] = 1.0,
    channels_last: bool = False,
) -> Array:
    if size % 2 == 0:
        raise ValueError("no documentation says to which side a window of even size leans")
    samples = to_last(x, channels_last)
    squares = np.pad(samples**2, [(0, 0)] * (x.ndim - 1) + [(size // 2, size // 2)], "constant")
    total = sum(squares[..., start : start + samples.shape[-1]] for start in range(size))
    return from_last(samples / (k + alpha * total / size) ** beta, channels_last)


@specify.functional("selects compound")
def normalize(
    x: WithAxes,
    p: Order = 2.0,
    dim: Annotated[int | list[int], lambda pick, S1: pick(1, -1, 0, [0, -1]) if len(S1) > 1 else pick(-1, 0)] = 1,
    eps: Annotated[float, one_of(5.0)] = 1e-12,
) -> Array:
    return x / np.maximum(p_norm(x, p, dim), eps)


@specify.function(call="_weight_norm")
def weight_norm(
    x: Annotated[Array, lambda S2: real(*S2)],
    y: Annotated[Array, lambda S2, dim: real(*put([1] * len(S2), dim, S2[dim]))],
    dim: Annotated[int, lambda pick, S2: pick(*range(len(S2)))] = 0,
) -> Array:
    """Give each slice of `x` along `dim` the length in `y`."""
    return x * y / p_norm(x, 2, [axis for axis in range(x.ndim) if axis != dim])


@specify.functional("compound")
def cosine_similarity(
    x: Annotated[Array, lambda S2: real(*S2)],
    y: Annotated[Array, lambda S2, dim, broadcast: compared_with(S2, dim, broadcast)],
    dim: Annotated[int, lambda axis, S2: axis(S2)] = 1,
    eps: Annotated[float, one_of(1e-12, 5.0)] = 1e-8,
) -> Array:
    first, second = (normalize(each, 2, dim, eps) for each in np.broadcast_arrays(x, y))
    return (first * second).sum(dim)


@specify.functional("selects compound")
def pairwise_distance(
    x: Annotated[Array, lambda m, n, pick: real(m, n) if pick(True, False) else real(n)],
    y: Annotated[Array, lambda x: real(*x.shape)],
    p: Order = 2.0,
    eps: Annotated[float, one_of(0.5, 0.0)] = 1e-6,
    keepdim: bool = False,
) -> Array:
    distances = p_norm(x - y + eps, p, -1)
    return distances if keepdim else distances[..., 0]
