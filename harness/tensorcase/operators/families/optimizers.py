"""Optimizers. Each takes a step for each of `factors` on two parameters, `other` and `x`, and gives the final `x`.

The gradient of `other` is ones, and that of `x` is `slope` times the step's factor. Memories are short and epsilon is
large, so that half precision holds every term. Those settings are no framework's defaults, so they are always passed.
"""

import math
from typing import Annotated

import numpy as np

from tensorcase.model.dtypes import FLOATS, INEXACT
from tensorcase.operators.definition import Array, Family, one_of
from tensorcase.operators.signature import real

specify = Family()
SPECIFICATIONS = specify.specifications

TRAITS = "assigns independent eager"

Weight = Annotated[Array, lambda S: real(*S)]
Slope = Annotated[Array, lambda S: real(*S, grad=False)]
Other = Annotated[Array, lambda: real(2, grad=False)]
# Only a factor of 1 hands over `slope` itself, in its layout.
Factors = Annotated[list[float], one_of([1, 2, -0.25], [1], [1, 1], [0, 1, 0.25, 0, -2])]
Rate = Annotated[float, one_of(0.25, 0.5)]
Betas = Annotated[list[float], one_of([0.5, 0.75], [0.0, 0.5], [0.75, 0.875])]
Memory = Annotated[float, one_of(0.5, 0.75)]
Epsilon = Annotated[float, one_of(0.125, 0.5)]
Decay = Annotated[float, one_of(0.5)]
RequiredDecay = Annotated[float, one_of(0.5, 0.0)]


def real_problem(x: Array, slope: Array, factors: list[float], maximize: bool = False) -> tuple[Array, list[Array]]:
    """Return the first weight, and the gradient to descend at each step. A complex one becomes its two real parts."""
    weight, gradient = x, slope.real
    if np.iscomplexobj(x):
        weight, gradient = np.stack([x.real, x.imag]), np.stack([slope.real, slope.imag])
    return weight, [(-factor if maximize else factor) * gradient for factor in factors]


def as_parameter(weight: Array, x: Array) -> Array:
    """Return a weight of `real_problem` as real or complex as `x` is."""
    return weight[0] + 1j * weight[1] if np.iscomplexobj(x) else weight


def decayed(weight: Array, gradient: Array, lr: float, decay: float, decoupled: bool) -> tuple[Array, Array]:
    """Return a weight and its gradient after weight decay, which shrinks the one or adds to the other."""
    if decoupled:
        return weight * (1 - lr * decay), gradient
    return weight, gradient + decay * weight


def averaged(average: Array, value: Array, memory: float) -> Array:
    """Return an exponential moving average after one more value."""
    return memory * average + (1 - memory) * value


def root_mean_square(values: Array) -> float:
    """Return the root of the mean of all the squares."""
    return float(np.sqrt(np.mean(values**2)))


@specify.function(TRAITS, name="SGD", dtypes=INEXACT)
def sgd(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    momentum: Annotated[float, one_of(0.5, 0.0, 0.75)],
    dampening: Annotated[float, one_of(0.25)] = 0.0,
    weight_decay: Decay = 0.0,
    nesterov: Annotated[
        bool, lambda pick, momentum, dampening: momentum > 0 and dampening == 0 and pick(False, True)
    ] = False,
    maximize: Annotated[bool, lambda pick, weight_decay: weight_decay == 0 and pick(False, True)] = False,
    multi_precision: bool = False,
) -> Array:
    """The first gradient starts the velocity, and is not dampened.

    Older releases document that `maximize` reverses weight decay too, so the two are not drawn together.
    """
    weight, gradients = real_problem(x, slope, factors, maximize)
    velocity = np.zeros_like(weight)
    for step, given in enumerate(gradients):
        gradient = given + weight_decay * weight
        velocity = momentum * velocity + (1 - dampening) * gradient if step and momentum else gradient
        weight = weight - lr * (gradient + momentum * velocity if nesterov else velocity)
    return as_parameter(weight, x)


@specify.function(TRAITS, name="Momentum", dtypes=FLOATS)
def sgd_with_momentum(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    momentum: Annotated[float, one_of(0.5, 0.0, 0.75)],
    weight_decay: Decay = 0.0,
    nesterov: bool = False,
    rescale_grad: Annotated[float, one_of(0.5)] = 1.0,
    multi_precision: bool = False,
) -> Array:
    return sgd(x, rescale_grad * slope, other, factors, lr, momentum, weight_decay=weight_decay, nesterov=nesterov)


@specify.function(TRAITS, name="Adam", dtypes=INEXACT)
def adam(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    betas: Betas,
    eps: Epsilon,
    weight_decay: Decay = 0.0,
    amsgrad: bool = False,
    maximize: bool = False,
    decoupled_weight_decay: bool = False,
    lazy_mode: bool = False,
    multi_precision: bool = False,
) -> Array:
    """Algorithm 1 of Kingma and Ba. `lazy_mode` concerns only sparse gradients."""
    weight, gradients = real_problem(x, slope, factors, maximize)
    mean = square = peak = np.zeros_like(weight)
    for step, given in enumerate(gradients, 1):
        weight, gradient = decayed(weight, given, lr, weight_decay, decoupled_weight_decay)
        mean = averaged(mean, gradient, betas[0])
        square = averaged(square, gradient**2, betas[1])
        peak = np.maximum(peak, square)
        scale = np.sqrt((peak if amsgrad else square) / (1 - betas[1] ** step))
        weight = weight - lr * mean / (1 - betas[0] ** step) / (scale + eps)
    return as_parameter(weight, x)


@specify.function(TRAITS, name="AdamW", dtypes=INEXACT)
def adamw(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    betas: Betas,
    eps: Epsilon,
    weight_decay: RequiredDecay,
    amsgrad: bool = False,
    maximize: bool = False,
    lazy_mode: bool = False,
    multi_precision: bool = False,
) -> Array:
    return adam(x, slope, other, factors, lr, betas, eps, weight_decay, amsgrad, maximize, decoupled_weight_decay=True)


@specify.function(TRAITS, name="Adagrad", dtypes=INEXACT)
def adagrad(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    eps: Epsilon,
    lr_decay: Decay = 0.0,
    weight_decay: Decay = 0.0,
    initial_accumulator_value: Annotated[float, one_of(2.0)] = 0.0,
    maximize: bool = False,
) -> Array:
    weight, gradients = real_problem(x, slope, factors, maximize)
    total = np.full_like(weight, initial_accumulator_value)
    for step, given in enumerate(gradients):
        gradient = given + weight_decay * weight
        total = total + gradient**2
        weight = weight - lr / (1 + step * lr_decay) * gradient / (np.sqrt(total) + eps)
    return as_parameter(weight, x)


@specify.function(TRAITS, name="Adamax", dtypes=INEXACT)
def adamax(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    betas: Betas,
    eps: Epsilon,
    weight_decay: Decay = 0.0,
    maximize: bool = False,
    *,
    eps_on_history: bool = False,
) -> Array:
    """The paper has no epsilon. It is added to the gradient's size, or with `eps_on_history` to the decayed norm."""
    weight, gradients = real_problem(x, slope, factors, maximize)
    mean = norm = np.zeros_like(weight)
    for step, given in enumerate(gradients, 1):
        gradient = given + weight_decay * weight
        mean = averaged(mean, gradient, betas[0])
        if eps_on_history:
            norm = np.maximum(betas[1] * norm + eps, np.abs(gradient))
        else:
            norm = np.maximum(betas[1] * norm, np.abs(gradient) + eps)
        weight = weight - lr * mean / (1 - betas[0] ** step) / norm
    return as_parameter(weight, x)


@specify.function(TRAITS, name="Lamb", dtypes=FLOATS)
def lamb(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    betas: Betas,
    eps: Epsilon,
    weight_decay: RequiredDecay,
    always_adapt: bool = False,
    multi_precision: bool = False,
) -> Array:
    """A step is scaled to the weight's norm if the weight decays or `always_adapt` is set, unless a norm is 0."""
    weight, gradients = real_problem(x, slope, factors)
    mean = square = np.zeros_like(weight)
    for step, gradient in enumerate(gradients, 1):
        mean = averaged(mean, gradient, betas[0])
        square = averaged(square, gradient**2, betas[1])
        scale = np.sqrt(square / (1 - betas[1] ** step))
        update = mean / (1 - betas[0] ** step) / (scale + eps) + weight_decay * weight
        if (weight_decay or always_adapt) and weight.any() and update.any():
            update = update * root_mean_square(weight) / root_mean_square(update)
        weight = weight - lr * update
    return weight


@specify.function(TRAITS, name="NAdam", dtypes=INEXACT)
def nadam(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    betas: Betas,
    eps: Epsilon,
    momentum_decay: Annotated[float, one_of(4.0, 0.0)],
    weight_decay: Decay = 0.0,
    decoupled_weight_decay: bool = False,
    maximize: bool = False,
) -> Array:
    weight, gradients = real_problem(x, slope, factors, maximize)
    momenta = betas[0] * (1 - 0.96 ** (momentum_decay * np.arange(1, len(factors) + 2)) / 2)
    shares = 1 - np.cumprod(momenta)
    mean = square = np.zeros_like(weight)
    for step, given in enumerate(gradients):
        weight, gradient = decayed(weight, given, lr, weight_decay, decoupled_weight_decay)
        mean = averaged(mean, gradient, betas[0])
        square = averaged(square, gradient**2, betas[1])
        ahead = momenta[step + 1] * mean / shares[step + 1] + (1 - momenta[step]) * gradient / shares[step]
        weight = weight - lr * ahead / (np.sqrt(square / (1 - betas[1] ** (step + 1))) + eps)
    return as_parameter(weight, x)


@specify.function(TRAITS, name="RAdam", dtypes=INEXACT)
def radam(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Annotated[list[float], one_of([1, 2, -0.25], [1], [1, 1], [1, -1, 0.5, 0, -0.5, 0.25, -0.25, 1])],
    lr: Rate,
    betas: Betas,
    eps: Epsilon,
    weight_decay: Decay = 0.0,
    decoupled_weight_decay: bool = False,
    maximize: bool = False,
) -> Array:
    """A step adapts only once the average of squares is over 5 steps long, which takes up to eight."""
    weight, gradients = real_problem(x, slope, factors, maximize)
    mean = square = np.zeros_like(weight)
    longest = 2 / (1 - betas[1]) - 1
    for step, given in enumerate(gradients, 1):
        weight, gradient = decayed(weight, given, lr, weight_decay, decoupled_weight_decay)
        mean = averaged(mean, gradient, betas[0])
        square = averaged(square, gradient**2, betas[1])
        update = mean / (1 - betas[0] ** step)
        share = 1 - betas[1] ** step
        length = longest - 2 * step * (1 - share) / share
        if length > 5:
            rectifier = (length - 4) * (length - 2) * longest / ((longest - 4) * (longest - 2) * length)
            update = update * math.sqrt(rectifier * share) / (np.sqrt(square) + eps)
        weight = weight - lr * update
    return as_parameter(weight, x)


@specify.function(TRAITS, name="Adadelta", dtypes=INEXACT)
def adadelta(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    rho: Memory,
    eps: Epsilon,
    weight_decay: Decay = 0.0,
    maximize: bool = False,
) -> Array:
    weight, gradients = real_problem(x, slope, factors, maximize)
    square = update_square = np.zeros_like(weight)
    for given in gradients:
        gradient = given + weight_decay * weight
        square = averaged(square, gradient**2, rho)
        update = gradient * np.sqrt((update_square + eps) / (square + eps))
        update_square = averaged(update_square, update**2, rho)
        weight = weight - lr * update
    return as_parameter(weight, x)


@specify.function(TRAITS, name="RMSprop", dtypes=INEXACT)
def rmsprop(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    alpha: Memory,
    eps: Epsilon,
    weight_decay: Decay = 0.0,
    momentum: Annotated[float, one_of(0.5)] = 0.0,
    centered: bool = False,
    maximize: bool = False,
    *,
    eps_under_root: bool = False,
) -> Array:
    """Epsilon is added to the root of the mean square, or with `eps_under_root` to the mean square itself."""
    weight, gradients = real_problem(x, slope, factors, maximize)
    mean = square = velocity = np.zeros_like(weight)
    for given in gradients:
        gradient = given + weight_decay * weight
        mean = averaged(mean, gradient, alpha)
        square = averaged(square, gradient**2, alpha)
        variance = square - mean**2 if centered else square
        scale = np.sqrt(variance + eps) if eps_under_root else np.sqrt(variance) + eps
        velocity = momentum * velocity + gradient / scale
        weight = weight - lr * velocity
    return as_parameter(weight, x)


@specify.function(TRAITS, name="Rprop", dtypes=INEXACT)
def rprop(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Annotated[list[float], one_of([1, 2, -0.25, -1], [1], [1, 1], [0, 1, 0.25, 0, -2])],
    lr: Rate,
    etas: Annotated[list[float], one_of([0.5, 1.5], [0.25, 2.0])],
    step_sizes: Annotated[list[float], one_of([0.03125, 4.0], [0.25, 0.5])],
    maximize: bool = False,
    multi_precision: bool = False,
) -> Array:
    """An element whose gradient changes sign stays where it is, and forgets that gradient."""
    weight, gradients = real_problem(x, slope, factors, maximize)
    size, last_sign = np.full_like(weight, lr), np.zeros_like(weight)
    for gradient in gradients:
        agreement = np.sign(gradient) * last_sign
        size = np.where(agreement > 0, np.minimum(size * etas[1], step_sizes[1]), size)
        size = np.where(agreement < 0, np.maximum(size * etas[0], step_sizes[0]), size)
        last_sign = np.where(agreement < 0, 0, np.sign(gradient))
        weight = weight - size * last_sign
    return as_parameter(weight, x)


@specify.function(TRAITS, name="ASGD", dtypes=INEXACT)
def averaged_sgd(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    lambd: Annotated[float, one_of(0.125, 0.0)],
    alpha: Annotated[float, one_of(1.0, 0.0)] = 0.75,
    t0: Annotated[float, one_of(0.0)] = 1e6,
    weight_decay: Decay = 0.0,
    maximize: bool = False,
) -> Array:
    """Descent with Bottou's falling rate. The average, which starts at `t0`, is kept apart from the weight."""
    weight, gradients = real_problem(x, slope, factors, maximize)
    for step, gradient in enumerate(gradients):
        rate = lr / (1 + lambd * lr * step) ** alpha
        weight = weight - rate * (gradient + (lambd + weight_decay) * weight)
    return as_parameter(weight, x)


@specify.function(TRAITS, name="SAG", dtypes=FLOATS)
def stochastic_average_gradient(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Rate,
    batch_num: Annotated[int, one_of(2, 4)] = 1,
    weight_decay: Annotated[float, lambda pick, batch_num: pick(0.0, 0.5) if batch_num == 1 else 0.0] = 0.0,
    multi_precision: bool = False,
) -> Array:
    """Each step descends the mean of the last `batch_num` gradients.

    Weight decay may be averaged with them or not, so it is drawn only where that makes no difference.
    """
    weight, gradients = real_problem(x, slope, factors)
    for step in range(1, len(gradients) + 1):
        weight = weight - lr * (np.mean(gradients[:step][-batch_num:], 0) + weight_decay * weight)
    return weight


@specify.function(TRAITS, name="Adafactor", dtypes=FLOATS)
def adafactor(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Factors,
    lr: Annotated[float, one_of(0.25, 0.75)],
    eps: Annotated[list[float], one_of([0.125, 0.125], [0.5, 4.0])],
    beta2_decay: Annotated[float, one_of(-0.5, 0.0)] = -0.8,
    d: Annotated[float, one_of(2.0)] = 1.0,
    weight_decay: Decay = 0.0,
    maximize: bool = False,
) -> Array:
    """The mean square is factored over the last two axes. `eps` has a floor for it, and one for the weight's size."""
    weight, gradients = real_problem(x, slope, factors, maximize)
    square = np.zeros_like(weight)
    for step, gradient in enumerate(gradients, 1):
        estimate = square = averaged(square, gradient**2, 1 - step**beta2_decay)
        if weight.ndim > 1:
            rows, columns = square.mean(-1, keepdims=True), square.mean(-2, keepdims=True)
            estimate = rows * columns / np.maximum(rows.mean(-2, keepdims=True), eps[0])
        update = gradient / np.maximum(np.sqrt(estimate), eps[0])
        update = update / max(1, root_mean_square(update) / d)
        rate = max(eps[1], root_mean_square(weight)) * min(lr, step**-0.5)
        weight = weight * (1 - lr * weight_decay) - rate * update
    return weight


def inverse_hessian_times(vector: Array, pairs: list[tuple[Array, Array]], scale: float) -> Array:
    """Return a vector times the BFGS estimate that `pairs`, of a move and the gradient's change, make of `scale`."""
    shares = []
    for move, change in reversed(pairs):
        shares.append(move.dot(vector) / move.dot(change))
        vector = vector - shares[-1] * change
    vector = scale * vector
    for move, change in pairs:
        vector = vector + (shares.pop() - change.dot(vector) / move.dot(change)) * move
    return vector


# Curvature is a dot product in the parameters' dtype, so gradients fall only where float16 holds that.
@specify.function(TRAITS, name="LBFGS", dtypes=FLOATS)
def lbfgs(
    x: Weight,
    slope: Slope,
    other: Other,
    factors: Annotated[
        list[float], lambda pick, S: pick([1, 0.5, 0.25], [1, 1], [1, 2]) if math.prod(S) < 500 else [1, 1]
    ],
    lr: Rate,
    history_size: Annotated[int, one_of(1)] = 100,
    maximize: bool = False,
) -> Array:
    """One iteration a step, with no line search, on both parameters as one vector. The first step is shortened."""
    sign = -1 if maximize else 1
    gradients = [sign * np.append(np.ones(other.size), factor * slope) for factor in factors]
    total = move = -lr * min(1, 1 / np.abs(gradients[0]).sum()) * gradients[0]
    pairs: list[tuple[Array, Array]] = []
    scale = 1.0
    for step, gradient in enumerate(gradients[1:]):
        change = gradient - gradients[step]
        if move.dot(change) > 1e-10:
            pairs = [*pairs, (move, change)][-history_size:]
            scale = move.dot(change) / change.dot(change)
        move = -lr * inverse_hessian_times(gradient, pairs, scale)
        total = total + move
    return x + total[other.size :].reshape(x.shape)
