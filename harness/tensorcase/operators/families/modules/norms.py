"""Layers that normalise, and the statistics that they keep."""

from typing import Annotated

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.convolution import RANKS
from tensorcase.operators.families.modules.parameters import BUILDS, batch_axis, weights
from tensorcase.operators.families.normalisation import (
    Eps,
    Momentum,
    WithAxes,
    batch,
    batch_norm,
    batch_norm_in_training,
    batch_norm_with_updates,
    group_norm,
    instance_norm,
    instance_norm_with_updates,
    layer_norm,
    rms_norm,
)
from tensorcase.operators.signature import Declared, real

specify = Family()


def _samples(pick: Pick, n: int, c: int, h: int, w: int, rank: int, channels_last: bool) -> Declared:
    """Declare a batch. The layer for one spatial axis also takes samples that have none."""
    return batch(n, c, h, w, pick(1, 0) if rank == 1 else rank, channels_last)


def _instances(pick: Pick, n: int, c: int, h: int, w: int, rank: int, batch_optional: bool) -> Declared:
    """Declare a batch with spatial axes, or one sample of it."""
    return real(*batch_axis(pick, n, batch_optional), *batch(n, c, h, w, rank).shape[1:])


def _last_axes(pick: Pick, x: Declared) -> int | list[int]:
    """Choose the size of the last axis, or a list of the last sizes."""
    count = pick("a number", 1, 2, 5)
    return x.shape[-1] if count == "a number" else list(x.shape[-count:])


Channels = Annotated[int, lambda x, channels_last: x.shape[-1 if channels_last else 1]]
InstanceChannels = Annotated[int, lambda x, rank: x.shape[-1 - rank]]
LastAxes = Annotated[int | list[int], _last_axes]
Unused = Annotated[float, one_of(1.0)]  # a momentum, where only the result is asked for
FirstBatch = Annotated[
    Array, lambda n, c, h, w, rank, channels_last: batch(n, c, h, w, rank, channels_last, grad=False)
]
SecondBatch = Annotated[Array, lambda x, m: real(m, *x.shape[1:], grad=False)]


def scale_and_shift(affine: bool, bias: bool, *shape: int) -> tuple[Array | None, Array | None]:
    """Return a norm's weight and bias, or None for each that it lacks."""
    return weights("weight", *shape) if affine else None, weights("bias", *shape) if affine and bias else None


def statistics(width: int) -> tuple[Array, Array]:
    """Return the running mean and variance with which a norm starts."""
    return weights("running_mean", width), weights("running_var", width)


@specify.function(BUILDS, name="BatchNorm{rank}d", each=RANKS)
def batch_norm_layer(
    x: Annotated[Array, _samples],
    width: Channels,
    eps: Eps = 1e-5,
    momentum: Unused = 0.1,
    affine: bool = True,
    bias: bool = True,
    track_running_stats: bool = True,
    channels_last: bool = False,
    use_global_stats: Annotated[bool | None, one_of(True, False)] = None,
    training: bool = True,
    *,
    rank: int,
) -> Array:
    weight, shift = scale_and_shift(affine, bias, width)
    if use_global_stats is None:
        use_global_stats = track_running_stats and not training
    if use_global_stats:
        return batch_norm(x, *statistics(width), weight, shift, eps=eps, channels_last=channels_last)
    return batch_norm_in_training(x, weight, shift, eps=eps, channels_last=channels_last)


@specify.function("compound eager", name="BatchNorm{rank}d/running", each=RANKS)
def batch_norm_statistics(
    x: FirstBatch,
    y: SecondBatch,
    width: Channels,
    momentum: Annotated[float | None, one_of(0.25, 0.0, 1.0, None)],
    channels_last: bool = False,
    training: bool = True,
    *,
    rank: int,
    momentum_keeps: bool = False,
    correction: int = 1,
) -> tuple[Array, Array]:
    """Return the running mean and variance after two batches. Without a momentum, they average the batches' own.

    With `momentum_keeps`, the momentum is the share of the old statistics and not of the batch's.
    `correction` is taken from the count by which the batch's variance is divided.
    """
    mean, variance = statistics(width)
    for number, samples in enumerate([x, y] if training else [], 1):
        share = 1 / number if momentum is None else momentum
        _, mean, variance = batch_norm_with_updates(
            samples, mean, variance, share, channels_last, momentum_keeps=momentum_keeps, correction=correction
        )
    return mean, variance


@specify.function(BUILDS, name="InstanceNorm{rank}d", each=RANKS)
def instance_norm_layer(
    x: Annotated[Array, _instances],
    width: InstanceChannels,
    eps: Eps = 1e-5,
    momentum: Unused = 0.1,
    affine: bool = True,
    bias: bool = True,
    track_running_stats: bool = False,
    training: bool = True,
    *,
    rank: int,
    batch_optional: bool = False,
) -> Array:
    """With `batch_optional`, the operand may be one sample that has no axis for the batch."""
    samples = x if x.ndim == rank + 2 else x[None]
    weight, shift = scale_and_shift(affine, bias, width)
    if track_running_stats and not training:
        return batch_norm(samples, *statistics(width), weight, shift, eps=eps).reshape(x.shape)
    return instance_norm(samples, weight, shift, eps).reshape(x.shape)


@specify.function("compound eager", name="InstanceNorm{rank}d/running", each=RANKS)
def instance_norm_statistics(
    x: Annotated[Array, lambda n, c, h, w, rank: batch(n, c, h, w, rank, grad=False)],
    width: InstanceChannels,
    momentum: Momentum,
    training: bool = True,
    *,
    rank: int,
) -> Array:
    """Return the running mean after a batch. No documentation says which estimate updates the running variance."""
    return instance_norm_with_updates(x, *statistics(width), momentum, training)[1]


@specify.function(BUILDS, name="GroupNorm")
def group_norm_layer(
    x: Annotated[
        Array,
        lambda n, c, h, w, pick, num_groups, channels_last: batch(
            n, c * num_groups, h, w, pick(2, 1, 3, 0), channels_last
        ),
    ],
    num_groups: Annotated[int, one_of(2, 1, 3)],
    width: Channels,
    eps: Eps = 1e-5,
    affine: bool = True,
    bias: bool = True,
    channels_last: bool = False,
    training: bool = True,
) -> Array:
    return group_norm(x, num_groups, *scale_and_shift(affine, bias, width), eps, channels_last)


@specify.function(BUILDS, name="LayerNorm")
def layer_norm_layer(
    x: WithAxes,
    normalized_shape: LastAxes,
    eps: Eps = 1e-5,
    affine: bool = True,
    bias: bool = True,
    training: bool = True,
) -> Array:
    shape = np.ravel(normalized_shape).tolist()
    return layer_norm(x, shape, *scale_and_shift(affine, bias, *shape), eps)


@specify.function(BUILDS, name="RMSNorm")
def rms_norm_layer(
    x: WithAxes, normalized_shape: LastAxes, eps: Eps = 1e-5, affine: bool = True, training: bool = True
) -> Array:
    shape = np.ravel(normalized_shape).tolist()
    return rms_norm(x, shape, weights("weight", *shape) if affine else None, eps)
