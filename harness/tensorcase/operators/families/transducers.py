"""RNN-T losses, the recursion beneath them, and the activations of their encoders.

The recursion sums the paths through a grid of symbols and frames. `px` scores the step to the next symbol, and `py` the
step to the next frame. If `px` has no more frames than `py`, a step to the next symbol also takes a frame.
"""

from typing import Annotated, Any, Literal

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.signature import Declared, real, tensor

specify = Family()
SPECIFICATIONS = specify.specifications

Occupations = tuple[Array, Array]  # the probability that a path takes each step of `px`, and each of `py`
WHOLE_NUMBERS = ["int64", "int32"]
SIDES = {"side": ("l", "r")}


def grid_sizes(b: int, s: int, t: int) -> tuple[int, int, int]:
    """Return the numbers of rows, symbols and frames. There is a frame for each symbol, and `t` more."""
    return min(b, 515), min(s, 33), min(s, 33) + min(t, 4099)


def classes(c: int, termination_symbol: int) -> int:
    """Return the size of a vocabulary that has the termination symbol and at least one other."""
    return max(c, termination_symbol, 1) + 1


def lm_scores(s: int, b: int, t: int, c: int, termination_symbol: int) -> Declared:
    rows, length, _ = grid_sizes(b, s, t)
    return real(rows, length + 1, classes(c, termination_symbol))


def am_scores(s: int, b: int, t: int, c: int, termination_symbol: int) -> Declared:
    rows, _, frames = grid_sizes(b, s, t)
    return real(rows, frames, classes(c, termination_symbol))


def joint_scores(s: int, b: int, t: int, c: int, termination_symbol: int) -> Declared:
    rows, length, frames = grid_sizes(b, s, t)
    return real(rows, frames, length + 1, classes(c, termination_symbol))


def transcripts(s: int, b: int, t: int, c: int, termination_symbol: int) -> Declared:
    """Return any symbols but the termination symbol."""
    rows, length, _ = grid_sizes(b, s, t)
    count = classes(c, termination_symbol)
    formula = f"(np.floor(U * {count - 1}) + {termination_symbol + 1}) % {count}"
    return tensor(formula, rows, length, dtypes=WHOLE_NUMBERS, repeats=True)


def symbol_steps(pick: Pick, s: int, b: int, t: int) -> Declared:
    rows, length, frames = grid_sizes(b, s, t)
    return real(rows, length, frames + pick(1, 0))


def frame_steps(s: int, b: int, t: int) -> Declared:
    rows, length, frames = grid_sizes(b, s, t)
    return real(rows, length + 1, frames)


def boundaries(s: int, b: int, t: int, way: str) -> Declared:
    """Return each row's first symbol and frame, and its last. Every row keeps a frame for each of its symbols."""
    rows, length, frames = grid_sizes(b, s, t)
    spare = frames - length
    moves = {  # each of the four moves by less than this
        "whole": [0, 0, 0, 0],
        "shorter": [0, 0, -length - 1, -spare - 1],
        "inner": [min(2, length + 1), spare // 2 + 1, -length, -(spare // 2) - 1],
    }
    return tensor(f"np.trunc(U * {moves[way]}) + [0, 0, {length}, {frames}]", rows, 4, dtypes=WHOLE_NUMBERS)


def kept_positions(pick: Pick, s: int, b: int, t: int, may_narrow: bool) -> Declared:
    """Return the positions that each frame keeps: a band that moves evenly from the first symbol to the last."""
    rows, length, frames = grid_sizes(b, s, t)
    width = min(pick(3, 2, 99), length + 1) if may_narrow else length + 1
    firsts = f"np.arange({frames})[:, None] * {length + 1 - width} // {max(frames - 1, 1)}"
    return tensor(f"0 * U + {firsts} + np.arange({width})", rows, frames, width, dtypes=WHOLE_NUMBERS)


Lm = Annotated[Array, lm_scores]
Am = Annotated[Array, am_scores]
Logits = Annotated[Array, joint_scores]
Symbols = Annotated[Array, transcripts]
Px = Annotated[Array, symbol_steps]
Py = Annotated[Array, frame_steps]
Termination = Annotated[int, one_of(0, 1, 3)]
Ends = Annotated[Array, lambda pick, s, b, t: boundaries(s, b, t, pick("shorter", "whole"))]
Boundary = Annotated[Array, lambda pick, s, b, t: boundaries(s, b, t, pick("shorter", "whole", "inner"))]
Topology = Literal["regular", "modified", "constrained"]
Penalty = Annotated[float, one_of(0.25)]
Reduction = Literal["mean", "none", "sum"]


def path_sums(px: Array, py: Array) -> Array:
    """Return the score of all the paths from the corner of one grid to each of its points."""
    lag = py.shape[1] + 1 - px.shape[1]
    sums = np.full((py.shape[0], py.shape[1] + 1), -np.inf)
    sums[0, 0] = 0
    for s, t in np.ndindex(*sums.shape):
        if t:
            sums[s, t] = sums[s, t - 1] + py[s, t - 1]
        if s and t >= lag:
            sums[s, t] = np.logaddexp(sums[s, t], sums[s - 1, t - lag] + px[s - 1, t - lag])
    return sums


def totals_and_occupations(px: Array, py: Array, boundary: Array | None) -> tuple[Array, Occupations]:
    """Return the score of all the paths within each row's boundary, and how likely they are to take each step."""
    if np.iscomplexobj(px) or np.iscomplexobj(py):
        raise ValueError("a score is a real number")
    lag = py.shape[2] + 1 - px.shape[2]
    totals, x_shares, y_shares = np.zeros(len(px)), np.zeros(px.shape), np.zeros(py.shape)
    for row in range(len(px)):
        s_begin, t_begin, s_end, t_end = (0, 0, px.shape[1], py.shape[2]) if boundary is None else boundary[row]
        x_part = np.s_[row, s_begin:s_end, t_begin : t_end + 1 - lag]
        y_part = np.s_[row, s_begin : s_end + 1, t_begin:t_end]
        x, y = px[x_part], py[y_part]
        forward, backward = path_sums(x, y), np.flip(path_sums(np.flip(x), np.flip(y)))
        totals[row] = forward[-1, -1]
        x_shares[x_part] = np.exp(forward[:-1, : x.shape[1]] + x + backward[1:, lag:] - totals[row])
        y_shares[y_part] = np.exp(forward[:, :-1] + y + backward[:, 1:] - totals[row])
    return totals, (x_shares, y_shares)


def log_probabilities(logits: Array) -> Array:
    """Return scores that are normalised over their last axis."""
    return logits - np.logaddexp.reduce(logits, -1, keepdims=True)


def frame_counts(boundary: Array | None, frames: int) -> Any:
    """Return the number of frames in each row, in a shape that broadcasts to `px`."""
    return frames if boundary is None else boundary[:, 3, None, None]


def step_scores(
    joint: Array, symbols: Array, termination_symbol: int, boundary: Array | None, rnnt_type: str
) -> tuple[Array, Array]:
    """Return `px` and `py`, from the log-probability of each class at each frame and position."""
    px = np.take_along_axis(joint[:, :, :-1], symbols[:, None, :, None], -1)[..., 0].swapaxes(1, 2)
    py = joint[..., termination_symbol].swapaxes(1, 2)
    if rnnt_type == "constrained":  # a symbol is followed by the termination symbol, on the same frame
        return px + py[:, 1:], py
    if rnnt_type == "modified":
        return px, py
    frames = py.shape[2]
    px = np.pad(px, [(0, 0), (0, 0), (0, 1)], constant_values=-np.inf)
    return np.where(np.arange(frames + 1) == frame_counts(boundary, frames), -np.inf, px), py


def transducer_loss(
    steps: tuple[Array, Array], boundary: Array | None, delay_penalty: float, reduction: str, return_grad: bool = False
) -> Any:
    """Return the loss of `px` and `py`. A symbol gains the penalty for each frame by which it precedes the middle."""
    px, py = steps
    earliness = (frame_counts(boundary, py.shape[2]) - 1) / 2 - np.arange(px.shape[2])
    totals, occupations = totals_and_occupations(px + delay_penalty * earliness, py, boundary)
    loss = -totals if reduction == "none" else getattr(np, reduction)(-totals)
    return (loss, occupations) if return_grad else loss


@specify.function()
def mutual_information_recursion(
    px: Px, py: Py, boundary: Boundary | None = None, return_grad: bool = False
) -> Array | tuple[Array, Occupations]:
    totals, occupations = totals_and_occupations(px, py, boundary)
    return (totals, occupations) if return_grad else totals


@specify.syntax()
def joint_mutual_information_recursion(px: Px, py: Py, boundary: Boundary | None = None) -> Array:
    """Each step's score has one term, so that term's share is the total."""
    return totals_and_occupations(px, py, boundary)[0][None]


@specify.syntax("compound")
def get_rnnt_logprobs_joint(
    logits: Logits,
    symbols: Symbols,
    termination_symbol: Termination,
    boundary: Ends | None = None,
    rnnt_type: Topology = "regular",
    of_symbols: bool = False,
) -> Array:
    """`py`, or with `of_symbols` `px`. A step that cannot be taken gets -10,000, so that its slope can be measured."""
    px, py = step_scores(log_probabilities(logits), symbols, termination_symbol, boundary, rnnt_type)
    return np.maximum(px, -1e4) if of_symbols else py


@specify.syntax("compound")
def get_rnnt_logprobs(
    lm: Lm,
    am: Am,
    symbols: Symbols,
    termination_symbol: Termination,
    boundary: Ends | None = None,
    rnnt_type: Topology = "regular",
    of_symbols: bool = False,
) -> Array:
    logits = am[:, :, None] + lm[:, None]
    return get_rnnt_logprobs_joint(logits, symbols, termination_symbol, boundary, rnnt_type, of_symbols)


@specify.function("compound")
def rnnt_loss(
    logits: Logits,
    symbols: Symbols,
    termination_symbol: Termination,
    boundary: Ends | None = None,
    rnnt_type: Topology = "regular",
    delay_penalty: Penalty = 0.0,
    reduction: Reduction = "mean",
) -> Array:
    steps = step_scores(log_probabilities(logits), symbols, termination_symbol, boundary, rnnt_type)
    return transducer_loss(steps, boundary, delay_penalty, reduction)


@specify.function("compound")
def rnnt_loss_simple(
    lm: Lm,
    am: Am,
    symbols: Symbols,
    termination_symbol: Termination,
    boundary: Ends | None = None,
    rnnt_type: Topology = "regular",
    delay_penalty: Penalty = 0.0,
    reduction: Reduction = "mean",
    return_grad: bool = False,
) -> Array | tuple[Array, Occupations]:
    joint = log_probabilities(am[:, :, None] + lm[:, None])
    steps = step_scores(joint, symbols, termination_symbol, boundary, rnnt_type)
    return transducer_loss(steps, boundary, delay_penalty, reduction, return_grad)


@specify.function("compound")
def rnnt_loss_smoothed(
    lm: Lm,
    am: Am,
    symbols: Symbols,
    termination_symbol: Termination,
    lm_only_scale: Annotated[float, one_of(0.0, 0.25)] = 0.1,
    am_only_scale: Annotated[float, one_of(0.0, 0.5)] = 0.1,
    boundary: Ends | None = None,
    rnnt_type: Topology = "regular",
    delay_penalty: Penalty = 0.0,
    reduction: Reduction = "mean",
    return_grad: bool = False,
) -> Array | tuple[Array, Occupations]:
    """The acoustic model alone is joined to the language model's mean over every history in the batch."""
    lm_only = log_probabilities(lm)
    am_only = log_probabilities(am + np.logaddexp.reduce(lm_only.reshape(-1, lm.shape[2])))
    joint = (1 - lm_only_scale - am_only_scale) * log_probabilities(am[:, :, None] + lm[:, None])
    joint = joint + lm_only_scale * lm_only[:, None] + am_only_scale * am_only[:, :, None]
    steps = step_scores(joint, symbols, termination_symbol, boundary, rnnt_type)
    return transducer_loss(steps, boundary, delay_penalty, reduction, return_grad)


@specify.function("compound")
def rnnt_loss_pruned(
    logits: Annotated[Array, lambda ranges, c, termination_symbol: real(*ranges.shape, classes(c, termination_symbol))],
    symbols: Symbols,
    ranges: Annotated[Array, lambda pick, s, b, t, boundary: kept_positions(pick, s, b, t, boundary is None)],
    termination_symbol: Termination,
    boundary: Ends | None = None,
    rnnt_type: Topology = "regular",
    delay_penalty: Penalty = 0.0,
    reduction: Reduction = "mean",
) -> Array:
    """A narrow band would miss the end of a shorter row, so with a boundary every position is kept."""
    rows, frames, _, count = logits.shape
    joint = np.full((rows, frames, symbols.shape[1] + 1, count), -np.inf)
    np.put_along_axis(joint, ranges[..., None], log_probabilities(logits), 2)
    steps = step_scores(joint, symbols, termination_symbol, boundary, rnnt_type)
    return transducer_loss(steps, boundary, delay_penalty, reduction)


@specify.function("exact non-finite")
def do_rnnt_pruning(
    am: Annotated[Array, lambda ranges, c: real(*ranges.shape[:2], c)],
    lm: Annotated[Array, lambda s, b, t, c: real(*frame_steps(s, b, t).shape[:2], c)],
    ranges: Annotated[Array, lambda pick, s, b, t: kept_positions(pick, s, b, t, True)],
) -> tuple[Array, Array]:
    return np.repeat(am[:, :, None], ranges.shape[2], 2), lm[np.arange(len(lm))[:, None, None], ranges]


# Backward keeps the derivative in 8 bits, rounded at random.
@specify.function("elementwise own-gradient", name="swoosh_{side}_forward", each=SIDES)
@specify.function("elementwise", name="swoosh_{side}", each=SIDES, precision=0.05)
def swoosh(x: Annotated[Array, lambda S1: real(*S1)], *, side: str = "l") -> Array:
    shift, offset = (4, 0.035) if side == "l" else (1, 0.313261687)
    return np.logaddexp(x - shift, 0) - 0.08 * x - offset
