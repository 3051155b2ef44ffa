"""The values with which a layer's parameters are filled, and what the layers' specifications share."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from tensorcase.operators.definition import Array, Pick
from tensorcase.operators.families.attention import projected
from tensorcase.operators.signature import Declared

BUILDS = "compound builds"  # the traits of a layer
LastSize = Annotated[int, lambda x: x.shape[-1]]
# Only the rates whose answer is certain are drawn. A rate of 1 hides what the other options do, so it needs the setting
# `drops`, which only a layer's signature for dropout has.
Dropout = Annotated[
    float, lambda pick, training, drops: pick(1.0, 0.0) if drops else 0.0 if training else pick(0.0, 0.5)
]


def weights(name: str, *shape: int) -> Array:
    """Return the values of the parameter or statistic with this name. bfloat16 holds them, and none is 0."""
    # Attention may keep its three projections in one parameter.
    parts = [name.replace("in_proj", f"{each}_proj") for each in "qkv"] if "in_proj" in name else [name]
    count = int(np.prod(shape)) // len(parts)
    steps = [np.random.RandomState(list(each.encode())).randint(128, size=count) for each in parts]
    values: Array = (np.concatenate(steps).reshape(shape) - 63.5) / 128
    return abs(values) + 0.5 if name.endswith("running_var") else values


def dense(x: Array, prefix: str, size: int, bias: bool) -> Array:
    """Return the `size` features that a linear layer gives. `prefix` begins the names of its parameters."""
    return projected(x, weights(f"{prefix}weight", size, x.shape[-1]), weights(f"{prefix}bias", size) if bias else None)


def batch_axis(pick: Pick, size: int, batch_optional: bool) -> list[int]:
    """Choose between an axis for the batch and, where a layer can do without one, none."""
    return [] if batch_optional and pick("batched", "unbatched") == "unbatched" else [size]


def for_activation(x: Declared, activation: str) -> Declared:
    """Return an operand, with only the usual values if a ReLU lies deep in its layer.

    Rounding may carry a hidden value over that kink. The tolerance sees this by moving the operands a little, which
    does nothing where they are tiny beside the biases.
    """
    return replace(x, domain="8 * U - 4") if activation == "relu" else x


def batch_major(x: Array, batch_first: bool) -> Array:
    """Return sequences with the axes batch, time and feature."""
    if x.ndim == 2:
        return x[None]
    return x if batch_first else x.swapaxes(0, 1)


def as_given(sequences: Array, ndim: int, batch_first: bool) -> Array:
    """Return sequences with their axes as `batch_major` found them, in an operand that has `ndim`."""
    return sequences[0] if ndim == 2 else batch_major(sequences, batch_first)
