"""The rarer losses."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.activations import log_softmax
from tensorcase.operators.families.losses import (
    ClassWeights,
    IgnoreIndex,
    Reduction,
    Smoothing,
    cross_entropy,
    distributions,
    expected,
    labels,
    one_hot,
    soft_cross_entropy,
)
from tensorcase.operators.signature import Declared, index, put, real, unit

specify = Family()
SPECIFICATIONS = specify.specifications


def _targets(x: Declared, dim: int, soft_label: bool) -> Declared:
    """Return a distribution over the classes for each sample, or its class along an axis of size 1."""
    if soft_label:
        return distributions(x.shape, dim, grad=False)
    return index(*put(x.shape, dim, 1), below=x.shape[dim])


@specify.functional(dtypes=FLOATS)
def softmax_with_cross_entropy(
    x: Annotated[Array, lambda n, c, B: real(n, *B[1:], c)],
    y: Annotated[Array, _targets],
    soft_label: bool = False,
    ignore_index: Annotated[int, one_of(1, 0)] = -100,
    numeric_stable_mode: bool = True,
    return_softmax: bool = False,
    dim: Annotated[int, one_of(1, 0)] = -1,
) -> Array | tuple[Array, Array]:
    if x.shape[dim] == 0:
        raise ValueError("there is no distribution over no classes")
    logs, target = log_softmax(x, dim), np.moveaxis(y, dim, -1)
    if not soft_label:
        target = one_hot(target[..., 0], x.shape[dim]) & (target != ignore_index)
    losses = np.expand_dims(-expected(np.moveaxis(logs, dim, -1), target), dim)
    return (losses, np.exp(logs)) if return_softmax else losses


Embeddings = Annotated[Array, lambda n, k: real(min(n, 130), k)]


@specify.functional(dtypes=FLOATS)
def npair_loss(
    x: Embeddings,
    y: Embeddings,
    z: Annotated[Array, lambda pick, x: index(x.shape[0], below=pick(2, 5))],
    l2_reg: Annotated[float, one_of(0.5, 0.0)] = 0.002,
) -> Array:
    """Sohn's loss. By custom its penalty is `l2_reg / 2` times the embeddings' mean squared length."""
    alike = z[:, None] == z
    entropies = -expected(log_softmax(x @ y.T, -1), alike / alike.sum(-1, keepdims=True))
    return np.asarray(entropies.mean() + l2_reg / 2 * (np.concatenate([x, y]) ** 2).sum(-1).mean())


def heap_paths(y: Array, classes: int) -> tuple[Array, Array]:
    """Return the inner nodes above each class in a complete binary tree, and the side that is taken at each.

    The nodes are numbered as in a heap, from 0. A path that is shorter than others is filled with -1.
    """
    below = (y.reshape(-1, 1).astype(np.int64) + classes) >> np.arange(classes.bit_length())
    return below // 2 - 1, below % 2


# A sparse gradient is no tensor that could be compared, so none is asked for with `is_sparse`.
@specify.functional(dtypes=FLOATS)
def hsigmoid_loss(
    x: Annotated[Array, lambda n, k, is_sparse: unit(n, min(k, 8), grad=not is_sparse)],
    y: Annotated[Array, lambda pick, n, num_classes: index(n, *pick([1], []), below=num_classes)],
    num_classes: Annotated[int, one_of(4, 3, 8, 13)],
    weight: Annotated[Array, lambda x, num_classes: real(num_classes - 1, x.shape[1], grad=x.grad)],
    bias: Annotated[Array, lambda x, num_classes: real(num_classes - 1, 1, grad=x.grad)] | None = None,
    path_table: Annotated[Array, lambda n, num_classes: index(n, 2, below=num_classes - 1, unique=True)] | None = None,
    path_code: Annotated[Any, lambda n, path_table: path_table and index(n, 2, below=2)] = None,
    is_sparse: Annotated[bool, lambda pick, path_table: path_table is not None and pick(False, True)] = False,
) -> Array:
    nodes, sides = heap_paths(y, num_classes) if path_table is None else (path_table, path_code)
    logits = np.einsum("nk,npk->np", x, weight[nodes]) + (0 if bias is None else bias[nodes, 0])
    losses = np.logaddexp(0, np.where(sides, -logits, logits))
    return np.asarray(np.where(nodes >= 0, losses, 0).sum(-1, keepdims=True))


def _labels_of_products(pick: Pick, x: Declared, weight: Declared, ignore_index: int) -> Declared:
    """Return the targets of the scores that a linear layer gives. Only a class can be ignored."""
    scores: Sequence[int] = [*x.shape[:-1], *weight.shape[:-1]]
    if ignore_index == -100 and len(scores) > 1 and pick("classes", "probabilities") == "probabilities":
        return distributions(scores, 1, grad=False)
    return labels(real(*scores), ignore_index)


Features = Annotated[Array, lambda pick, n, k: real(*pick([n], []), k)]
Targets = Annotated[Array, _labels_of_products]
Bias = Annotated[Array, lambda weight: real(*weight.shape[:-1])]


@specify.functional(dtypes=FLOATS)
def linear_cross_entropy(
    x: Features,
    weight: Annotated[Array, lambda pick, x, c, k: real(c, *(pick([], [2]) if len(x.shape) > 1 else []), k)],
    y: Targets,
    bias: Bias | None = None,
    class_weight: ClassWeights | None = None,
    reduction: Reduction = "mean",
    ignore_index: IgnoreIndex = -100,
    label_smoothing: Smoothing = 0.0,
) -> Array:
    logits = np.tensordot(x, weight, (-1, -1)) + (0 if bias is None else bias)
    if y.ndim == logits.ndim:
        return soft_cross_entropy(logits, y, class_weight, reduction, label_smoothing)
    return cross_entropy(logits, y, class_weight, ignore_index, reduction, label_smoothing)


# In chunks it is documented to lack forward and higher derivatives, and not to be compiled.
@specify.functional("eager", name="linear_cross_entropy/chunked", dtypes=FLOATS)
def chunked_linear_cross_entropy(
    x: Features,
    weight: Annotated[Array, lambda c, k: real(c, k)],
    y: Targets,
    chunk_size: Annotated[int | None, one_of(None, 2, 1, 64)],
    bias: Bias | None = None,
    class_weight: ClassWeights | None = None,
    reduction: Reduction = "mean",
    ignore_index: IgnoreIndex = -100,
    label_smoothing: Smoothing = 0.0,
) -> Array:
    """A chunk has `chunk_size` samples. With None, the framework chooses."""
    return linear_cross_entropy(x, weight, y, bias, class_weight, reduction, ignore_index, label_smoothing)
