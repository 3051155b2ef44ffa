"""Losses."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.definition import Array, Family, one_of
from tensorcase.operators.families.activations import log_softmax, logsigmoid
from tensorcase.operators.signature import Declared, index, positive, real, tensor, unit

specify = Family()
SPECIFICATIONS = specify.specifications

INTEGERS = ("int64", "int32")


def weights(*shape: int) -> Declared:
    """Return an operand of weights, which are well above zero."""
    return tensor("U + 0.5", *shape, grad=False, repeats=True)


def signs(*shape: int) -> Declared:
    """Return an operand of the labels 1 and -1."""
    return tensor("np.sign(U - 0.5)", *shape, grad=False, repeats=True)


def with_classes(samples: Sequence[int], classes: int, dim: int = 1) -> list[int]:
    """Return the shape that has an axis of classes at `dim`, which is 1 or -1, among the samples' axes."""
    return [*samples, classes] if dim == -1 else [*samples[:1], classes, *samples[1:]]


def distributions(shape: Sequence[int], dim: int, grad: bool) -> Declared:
    """Return an operand of probabilities that add up to 1 along an axis."""
    return tensor(f"U / U.sum({dim if len(shape) > 1 else 0}, keepdims=True)", *shape, grad=grad)


def scores(shape: Sequence[int], dim: int, use_softmax: bool) -> Declared:
    """Return an operand of logits, or of probabilities if no softmax is to be taken."""
    return real(*shape) if use_softmax else distributions(shape, dim, grad=True)


def labels(x: Declared, ignore_index: int, dim: int = 1) -> Declared:
    """Return an operand with a class for each sample of `x`. Where -1 is ignored, it is among them."""
    samples = list(x.shape)
    classes = samples.pop(dim if len(samples) > 1 else 0)
    if ignore_index == -1:
        return tensor(f"np.floor(U * {classes + 1}) - 1", *samples, dtypes=INTEGERS, repeats=True)
    return index(*samples, below=classes)


def counts(size: int, least: int, most: int) -> Declared:
    """Return a vector of whole numbers from `least` to `most`."""
    return tensor(f"np.floor(U * {most - least + 1}) + {least}", size, dtypes=INTEGERS)


Reduction = Literal["mean", "none", "sum"]
Tensor = Annotated[Array, lambda S1: real(*S1)]
Vectors = Annotated[Array, lambda B, k: real(*B, k)]
Rows = Annotated[Array, lambda n, c: real(n, c)]
RowsOrOne = Annotated[Array, lambda pick, n, c: real(*pick([n], []), c)]
Probabilities = Annotated[Array, lambda S1: unit(*S1, grad=False)]
Signs = Annotated[Array, lambda S1: signs(*S1)]
Flags = Annotated[Array, lambda x: tensor("np.round(U)", *x.shape, grad=False, repeats=True)]
Labels = Annotated[Array, lambda x, ignore_index: labels(x, ignore_index)]
Weights = Annotated[Array, lambda S1: weights(*S1)]
BroadcastWeights = Annotated[Array, lambda broadcast, S1: unit(*broadcast(S1), grad=False)]
ClassWeights = Annotated[Array, lambda c: weights(c)]
IgnoreIndex = Annotated[int, one_of(1, 0, -1)]
ClassAxis = Annotated[int, one_of(-1)]
Smoothing = Annotated[float, one_of(0.25, 1.0)]
Margin = Annotated[float, one_of(0.5, 0.0, 3.0)]
SignedMargin = Annotated[float, one_of(0.5, -0.5, 1.0)]


def reduced(terms: Array, reduction: str) -> Array:
    """Return the terms of a loss, their sum or their mean."""
    if reduction == "none":
        return terms
    return np.asarray(terms.sum() if reduction == "sum" else terms.mean())


def reduced_by_weight(terms: Array, shares: Array, reduction: str) -> Array:
    """Return what `reduced` does, but with a mean that divides by the sum of `shares`."""
    if reduction != "mean":
        return reduced(terms, reduction)
    if shares.sum() == 0:
        raise ValueError("no sample counts towards the mean")
    return np.asarray(terms.sum() / shares.sum())


def reduced_errors(errors: Array, weight: Array | None, reduction: str) -> Array:
    """Return the loss of a regression from its errors, which may have weights."""
    if weight is not None and reduction == "mean":
        raise ValueError("nothing says whether the mean divides by the number of weights or by their sum")
    return reduced(weighted(errors, weight), reduction)


def weighted(terms: Array, weight: Array | None) -> Array:
    """Return terms times their weights, if they have any."""
    return terms if weight is None else terms * weight


def one_hot(y: Array, classes: int) -> Array:
    """Return whether each label is each class, along a new last axis."""
    return np.expand_dims(y, -1) == np.arange(classes)


def classes_last(x: Array, dim: int = 1) -> Array:
    """Return scores with the axis of classes last. A single sample has no other axis."""
    return np.moveaxis(x, dim, -1) if x.ndim > 1 else x


def expected(values: Array, probabilities: Array) -> Array:
    """Return the expectation along the last axis. A value of probability 0 has no effect, even if it is infinite."""
    return np.asarray(np.where(probabilities == 0, 0, probabilities * values).sum(-1))


# Regression


@specify.functional("compound selects non-finite")
def l1_loss(x: Tensor, y: Tensor, reduction: Reduction = "mean", weight: Weights | None = None) -> Array:
    return reduced_errors(np.abs(x - y), weight, reduction)


@specify.functional("compound non-finite")
def mse_loss(x: Tensor, y: Tensor, reduction: Reduction = "mean", weight: Weights | None = None) -> Array:
    return reduced_errors((x - y) ** 2, weight, reduction)


@specify.functional("elementwise compound non-finite")
def square_error_cost(x: Tensor, y: Tensor) -> Array:
    return (x - y) ** 2


@specify.functional("compound non-finite")
def huber_loss(
    x: Tensor,
    y: Tensor,
    reduction: Reduction = "mean",
    delta: Annotated[float, one_of(2.0, 0.5)] = 1.0,
    weight: Weights | None = None,
) -> Array:
    error = np.abs(x - y)
    return reduced_errors(np.where(error < delta, error**2 / 2, delta * (error - delta / 2)), weight, reduction)


@specify.functional("compound non-finite")
def smooth_l1_loss(
    x: Tensor,
    y: Tensor,
    reduction: Reduction = "mean",
    beta: Annotated[float, one_of(2.0, 0.5, 0.0)] = 1.0,
    is_huber: bool = True,
) -> Array:
    """Without `is_huber`, Huber's loss is divided by `beta`, so that its slope tends to 1."""
    if is_huber:
        return huber_loss(x, y, reduction, beta)
    return huber_loss(x, y, reduction, beta) / beta if beta else l1_loss(x, y, reduction)


@specify.functional("compound")
def poisson_nll_loss(
    x: Annotated[Array, lambda S1, log_input: real(*S1) if log_input else positive(*S1)],
    y: Annotated[Array, lambda S1, full: positive(*S1, grad=not full)],  # Stirling's term jumps at 1
    log_input: bool = True,
    full: bool = False,
    eps: Annotated[float, one_of(0.5)] = 1e-8,
    reduction: Reduction = "mean",
) -> Array:
    terms = np.exp(x) - y * x if log_input else x - y * np.log(x + eps)
    if full:
        terms = terms + np.where(y > 1, y * np.log(y) - y + np.log(2 * math.pi * y) / 2, 0)
    return reduced(terms, reduction)


@specify.functional("compound", dtypes=FLOATS)
def gaussian_nll_loss(
    x: Tensor,
    y: Tensor,
    # By design, the gradient takes no notice of the clamping to `eps`.
    variance: Annotated[
        Array,
        lambda pick, S1, eps: tensor("U + 0.5", *pick(S1, [*S1[:-1], 1], S1[:-1]), grad=eps < 0.5, repeats=True),
    ],
    full: bool = False,
    eps: Annotated[float, one_of(1.0)] = 1e-6,
    reduction: Reduction = "mean",
) -> Array:
    clamped = np.maximum(variance if variance.ndim == x.ndim else variance[..., None], eps)
    constant = math.log(2 * math.pi) if full else 0
    return reduced((np.log(clamped) + (x - y) ** 2 / clamped + constant) / 2, reduction)


# Probabilities


@specify.functional("compound")
def kl_div(
    x: Tensor,
    y: Annotated[Array, lambda S1, log_target: real(*S1, grad=False) if log_target else unit(*S1, grad=False)],
    reduction: Literal["mean", "none", "sum", "batchmean"] = "mean",
    log_target: bool = False,
) -> Array:
    terms = np.exp(y) * (y - x) if log_target else y * (np.log(np.where(y == 0, 1, y)) - x)
    if reduction == "batchmean":
        return reduced_by_weight(terms, np.ones(len(x)), "mean")
    return reduced(terms, reduction)


@specify.functional("compound", dtypes=FLOATS)
def binary_cross_entropy(
    x: Annotated[Array, lambda S1: unit(*S1)],
    y: Probabilities,
    weight: BroadcastWeights | None = None,
    reduction: Reduction = "mean",
) -> Array:
    if np.any((x <= 0) | (x >= 1)):
        raise ValueError("each framework has its own bound for the logarithm of 0")
    return reduced(weighted(-y * np.log(x) - (1 - y) * np.log1p(-x), weight), reduction)


@specify.functional("compound non-finite")
def binary_cross_entropy_with_logits(
    x: Tensor,
    y: Probabilities,
    weight: BroadcastWeights | None = None,
    reduction: Reduction = "mean",
    pos_weight: Annotated[Array, lambda pick, S1: weights(*pick(S1[-1:], S1))] | None = None,
) -> Array:
    terms = -weighted(y * logsigmoid(x), pos_weight) - (1 - y) * logsigmoid(-x)
    return reduced(weighted(terms, weight), reduction)


@specify.functional("compound")
def multilabel_soft_margin_loss(
    x: RowsOrOne, y: Flags, weight: ClassWeights | None = None, reduction: Reduction = "mean"
) -> Array:
    return reduced(binary_cross_entropy_with_logits(x, y, weight, "none").mean(-1), reduction)


@specify.functional("compound")
def sigmoid_focal_loss(
    x: Annotated[Array, lambda n, B: real(n, *B)],
    y: Flags,
    normalizer: Annotated[Array, lambda pick: weights(*pick([1], []))] | None = None,
    alpha: Annotated[float, one_of(0.5, 0.0, 1.0)] = 0.25,
    gamma: Annotated[float, one_of(1.0, 0.0, 1.5)] = 2.0,
    reduction: Reduction = "mean",
) -> Array:
    if_positive = -alpha * np.exp(gamma * logsigmoid(-x)) * logsigmoid(x)
    if_negative = -(1 - alpha) * np.exp(gamma * logsigmoid(x)) * logsigmoid(-x)
    terms = y * if_positive + (1 - y) * if_negative
    return reduced(terms if normalizer is None else terms / normalizer, reduction)


@specify.functional(dtypes=FLOATS)
def log_loss(
    x: Annotated[Array, lambda n: unit(n, 1)],
    y: Annotated[Array, lambda n: unit(n, 1, grad=False)],
    eps: Annotated[float, one_of(0.5)] = 1e-4,
) -> Array:
    return -y * np.log(x + eps) - (1 - y) * np.log(1 - x + eps)


@specify.functional(dtypes=FLOATS)
def dice_loss(
    x: Annotated[Array, lambda pick, n, h, c: unit(n, *pick([], [h]), c)],
    y: Annotated[Array, lambda x, c: index(*x.shape[:-1], 1, below=c)],
    eps: Annotated[float, one_of(0.0, 0.5)] = 1e-5,
) -> Array:
    truth = one_hot(y[..., 0], x.shape[-1])
    sample = tuple(range(1, x.ndim))
    return reduced(1 - (2 * (x * truth).sum(sample) + eps) / ((x + truth).sum(sample) + eps), "mean")


@specify.functional(dtypes=FLOATS)
def label_smooth(
    x: Annotated[Array, lambda n, B, c: unit(n, *B[1:], c)],
    prior_dist: Annotated[Array, lambda c: distributions([1, c], -1, grad=False)] | None = None,
    eps: Annotated[float, one_of(0.25, 0.0, 1.0)] = 0.1,
) -> Array:
    prior = np.ones(x.shape[-1]) / x.shape[-1] if prior_dist is None else prior_dist
    return (1 - eps) * x + eps * prior


# Classes


def class_loss(
    logs: Array,
    y: Array,
    weight: Array | None,
    ignore_index: int,
    reduction: str,
    smoothing: float = 0.0,
    weighs_samples: bool = False,
) -> Array:
    """Return the cross-entropy of labels with log-probabilities whose last axis is that of the classes."""
    classes = logs.shape[-1]
    counted = y.astype(np.int64) != ignore_index
    if np.any(counted & ((y < 0) | (y >= classes))):
        raise ValueError("a label is no class")
    truth = one_hot(y, classes) * counted[..., None]
    target = label_smooth(truth, eps=smoothing) * counted[..., None]
    if weighs_samples:
        shares = weighted(target, weight).sum(-1)
        return reduced_by_weight(-expected(logs, target) * shares, shares, reduction)
    return reduced_by_weight(-expected(logs, weighted(target, weight)), weighted(truth, weight), reduction)


@specify.functional("compound non-finite")
def nll_loss(
    x: Annotated[Array, lambda pick, n, c, B: real(*with_classes(pick([n, *B], []), c))],
    y: Labels,
    weight: ClassWeights | None = None,
    ignore_index: IgnoreIndex = -100,
    reduction: Reduction = "mean",
) -> Array:
    return class_loss(classes_last(x), y, weight, ignore_index, reduction)


@specify.functional("compound non-finite")
def cross_entropy(
    x: Annotated[
        Array,
        lambda pick, n, c, B, dim, use_softmax: scores(with_classes(pick([n, *B], []), c, dim), dim, use_softmax),
    ],
    y: Annotated[Array, lambda x, ignore_index, dim: labels(x, ignore_index, dim)],
    weight: ClassWeights | None = None,
    ignore_index: IgnoreIndex = -100,
    reduction: Reduction = "mean",
    label_smoothing: Smoothing = 0.0,
    dim: ClassAxis = 1,
    use_softmax: bool = True,
    *,
    weighs_samples: bool = False,
) -> Array:
    """With `weighs_samples`, a sample's whole loss is scaled by the expected weight of its smoothed label."""
    logs = log_softmax(classes_last(x, dim), -1) if use_softmax else np.log(classes_last(x, dim))
    return class_loss(logs, y, weight, ignore_index, reduction, label_smoothing, weighs_samples)


@specify.functional("compound", name="cross_entropy/soft", dtypes=FLOATS)
def soft_cross_entropy(
    x: Annotated[Array, lambda n, c, B, dim, use_softmax: scores(with_classes([n, *B[1:]], c, dim), dim, use_softmax)],
    y: Annotated[Array, lambda x, dim: distributions(x.shape, dim, grad=False)],
    weight: ClassWeights | None = None,
    reduction: Reduction = "mean",
    label_smoothing: Smoothing = 0.0,
    dim: ClassAxis = 1,
    use_softmax: bool = True,
    *,
    weighs_samples: bool = False,
    keeps_axis: bool = False,
) -> Array:
    """With `weighs_samples`, a sample's whole loss is scaled by its expected weight, and the mean divides by those.

    With `keeps_axis`, losses that are not reduced keep the axis of classes, with size 1.
    """
    if x.shape[dim] == 0:
        raise ValueError("there is no distribution over no classes")
    logs = log_softmax(classes_last(x, dim), -1) if use_softmax else np.log(classes_last(x, dim))
    target = label_smooth(classes_last(y, dim), eps=label_smoothing)
    if weighs_samples and weight is not None:
        shares = expected(weight, target)
        terms = -expected(logs, target) * shares
    else:
        shares = np.ones(logs.shape[:-1])
        terms = -expected(logs, weighted(target, weight))
    return reduced_by_weight(np.expand_dims(terms, dim) if keeps_axis else terms, shares, reduction)


# These two are for a framework that does not take scores of every rank.
@specify.functional("compound", name="nll_loss/2d")
def nll_loss_of_rows(
    x: Rows,
    y: Labels,
    weight: ClassWeights | None = None,
    ignore_index: Annotated[int, one_of(1, 0)] = -100,
    reduction: Reduction = "mean",
) -> Array:
    return class_loss(x, y, weight, ignore_index, reduction)


@specify.functional("compound", name="cross_entropy/2d")
def cross_entropy_of_rows(
    x: Rows,
    y: Labels,
    weight: ClassWeights | None = None,
    ignore_index: Annotated[int, one_of(1, 0)] = -100,
    reduction: Reduction = "mean",
) -> Array:
    return class_loss(log_softmax(x, -1), y, weight, ignore_index, reduction)


# Margins


@specify.functional("compound non-finite", dtypes=FLOATS)
def soft_margin_loss(x: Tensor, y: Signs, reduction: Reduction = "mean") -> Array:
    return reduced(-logsigmoid(y * x), reduction)


@specify.functional("compound", dtypes=FLOATS)
def hinge_embedding_loss(x: Tensor, y: Signs, margin: Margin = 1.0, reduction: Reduction = "mean") -> Array:
    if np.any(np.abs(y) != 1):
        raise ValueError("a label is neither 1 nor -1")
    return reduced(np.where(y == 1, x, np.maximum(margin - x, 0)), reduction)


@specify.functional("compound non-finite", dtypes=FLOATS)
def margin_ranking_loss(
    x: Tensor, z: Tensor, y: Signs, margin: SignedMargin = 0.0, reduction: Reduction = "mean"
) -> Array:
    return reduced(np.maximum(margin - y * (x - z), 0), reduction)


# Each framework adds a tiny number of its own to the squared lengths.
@specify.functional("compound", dtypes=FLOATS, precision=2e-7)
def cosine_embedding_loss(
    x: Annotated[Array, lambda pick, n, k: real(*pick([n], []), k)],
    z: Annotated[Array, lambda x: real(*x.shape)],
    y: Annotated[Array, lambda x: signs(*x.shape[:-1])],
    margin: SignedMargin = 0.0,
    reduction: Reduction = "mean",
) -> Array:
    x_length, z_length = np.sqrt((x * x).sum(-1)), np.sqrt((z * z).sum(-1))
    if np.any(np.minimum(x_length, z_length) < 0.01) or np.any(np.abs(y) != 1):
        raise ValueError("a vector is too short to have a direction, or a label is neither 1 nor -1")
    cosine = (x * z).sum(-1) / (x_length * z_length)
    return reduced(np.where(y == 1, 1 - cosine, np.maximum(cosine - margin, 0)), reduction)


def distance(x: Array, y: Array, p: float, eps: float) -> Array:
    """Return the p-norm of `x - y + eps` along the last axis."""
    gaps = np.abs(x - y + eps)
    return np.asarray(gaps.max(-1) if p == math.inf else (gaps**p).sum(-1) ** (1 / p))


@specify.functional("compound selects non-finite")
def triplet_margin_loss(
    x: Vectors,
    y: Vectors,
    z: Vectors,
    margin: Margin = 1.0,
    p: Annotated[float, one_of(1.0, 3.0, math.inf)] = 2.0,
    eps: Annotated[float, one_of(0.5)] = 1e-6,
    swap: bool = False,
    reduction: Reduction = "mean",
) -> Array:
    far = np.minimum(distance(x, z, p, eps), distance(y, z, p, eps)) if swap else distance(x, z, p, eps)
    return reduced(np.maximum(distance(x, y, p, eps) - far + margin, 0), reduction)


@specify.functional("compound selects")
def triplet_margin_with_distance_loss(
    x: Vectors,
    y: Vectors,
    z: Vectors,
    manhattan: bool = False,
    margin: Margin = 1.0,
    swap: bool = False,
    reduction: Reduction = "mean",
) -> Array:
    """With `manhattan`, the function that is passed for the distance is the 1-norm of the difference."""
    p, eps = (1, 0) if manhattan else (2, 1e-6)
    return triplet_margin_loss(x, y, z, margin, p, eps, swap, reduction)


@specify.functional("compound")
def multi_margin_loss(
    x: RowsOrOne,
    y: Annotated[Array, lambda x, c: index(*x.shape[:-1], below=c)],
    p: Annotated[int, one_of(2)] = 1,
    margin: Margin = 1.0,
    weight: ClassWeights | None = None,
    reduction: Reduction = "mean",
) -> Array:
    truth = one_hot(y, x.shape[-1])
    shortfalls = np.where(truth, 0, np.maximum(margin - expected(x, truth)[..., None] + x, 0) ** p)
    return reduced(shortfalls.mean(-1) * weighted(truth, weight).sum(-1), reduction)


@specify.functional("compound")
def multilabel_margin_loss(
    x: RowsOrOne,
    y: Annotated[Array, lambda x: tensor("np.argsort(U) - 1", *x.shape, dtypes=["int64"])],
    reduction: Reduction = "mean",
) -> Array:
    """A sample's classes are its labels before the first negative one."""
    terms = np.zeros(x.shape[:-1])
    for sample in np.ndindex(*terms.shape):
        classes = y[sample][np.logical_and.accumulate(y[sample] >= 0)]
        others = np.delete(x[sample], classes)
        terms[sample] = sum(np.maximum(1 - score + others, 0).sum() for score in x[sample][classes])
    return reduced(terms / x.shape[-1], reduction)


# Sequences


def alignment_log_probability(logs: Array, y: Array, steps: Array, lengths: Array, blank: int) -> Array:
    """Return the log-probability of all alignments of each sequence of labels, by the forward recursion."""
    states = np.full((len(y), 2 * y.shape[1] + 1), blank)  # the labels, with a blank around each
    states[:, 1::2] = y
    may_skip = states[:, 2:] != states[:, :-2]  # the blank between two labels that differ
    forward = np.full(states.shape, -np.inf)
    forward[:, 0] = 0
    for step, frame in enumerate(logs):
        arriving = forward.copy()
        arriving[:, 1:] = np.logaddexp(arriving[:, 1:], forward[:, :-1])
        arriving[:, 2:] = np.logaddexp(arriving[:, 2:], np.where(may_skip, forward[:, :-2], -np.inf))
        forward = np.where(step < steps[:, None], arriving + np.take_along_axis(frame, states, 1), forward)
    samples = np.arange(len(y))
    on_last_label = np.where(lengths > 0, forward[samples, 2 * lengths - 1], -np.inf)
    return np.asarray(np.logaddexp(forward[samples, 2 * lengths], on_last_label))


# Its gradient is the one with respect to the logits behind the log-probabilities.
@specify.functional("compound own-gradient", dtypes=FLOATS)
def ctc_loss(
    x: Annotated[
        Array, lambda y, n, c: tensor("np.log(U / U.sum(-1, keepdims=True))", 2 * y.shape[1] + 2, n, max(c, 1) + 1)
    ],
    y: Annotated[
        Array,
        lambda pick, n, c, blank: tensor(
            f"np.floor(U * {c}) + {int(blank == 0)}", n, pick(2, 1, 5), dtypes=["int32", "int64"], repeats=True
        ),
    ],
    # Usually there are enough steps for any labels.
    steps: Annotated[Array, lambda pick, n, x: counts(n, pick(x.shape[0] - 1, 1), x.shape[0])],
    lengths: Annotated[Array, lambda pick, n, y: counts(n, pick(1, 0), y.shape[1])],
    blank: Annotated[int, lambda pick, c: pick(0, max(c, 1))] = 0,
    reduction: Reduction = "mean",
    zero_infinity: bool = False,
    norm_by_times: bool = False,
    *,
    takes_logits: bool = False,
) -> Array:
    """With `takes_logits`, a softmax comes first. `norm_by_times` scales only the gradient."""
    logs = log_softmax(x, -1) if takes_logits else x
    terms = -alignment_log_probability(logs, y, steps, lengths, blank)
    if zero_infinity:
        terms = np.where(np.isinf(terms), 0, terms)
    if reduction == "mean" and np.any(lengths == 0):
        raise ValueError("the mean divides each loss by its number of labels")
    return reduced(terms / lengths if reduction == "mean" else terms, reduction)
