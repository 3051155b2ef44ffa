"""Losses."""

from typing import Unpack

from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.families.shorthand import Details, functional
from tensorcase.operators.specification import Specification

REDUCTION = "reduction=pick('mean', 'none', 'sum')"
PAIR = "x=real(*S1), y=real(*S1)"
PROBABILITIES = "y=unit(*S1, grad=False)"
SIGNS = "y=tensor('np.sign(U - 0.5)', {}, grad=False, repeats=True)"
CLASSES = "x=real(n, c, *B), y=index(n, *B, below=c)"
WEIGHTS = "weight=tensor('U + 0.5', c, grad=False, repeats=True)"
LENGTHS = "tensor('np.floor(U * 2) + {}', n, dtypes=['int64', 'int32'])"


def loss(call: str, arguments: str, traits: str = "", **details: Unpack[Details]) -> Specification:
    """Specify a loss that also takes the keyword `reduction`."""
    return functional(
        f"{call[:-1]}, reduction=reduction)", f"{arguments}, {REDUCTION}", f"compound {traits}", **details
    )


def reduced(terms: str) -> str:
    """Return NumPy source that applies a loss's `reduction` to its terms."""
    return f"getattr(np, reduction, np.array)({terms})"


SPECIFICATIONS = [
    loss("l1_loss(x, y)", PAIR, "selects", numpy=reduced("abs(x - y)")),
    functional("l1_loss(x, y)", PAIR, "selects compound", name="l1_loss/mean", numpy="abs(x - y).mean()"),
    loss("mse_loss(x, y)", PAIR, numpy=reduced("(x - y) ** 2")),
    loss("smooth_l1_loss(x, y)", PAIR),
    loss("huber_loss(x, y, delta=2.0)", PAIR),
    loss("kl_div(x, y)", f"x=real(*S1), {PROBABILITIES}"),
    loss("binary_cross_entropy(x, y)", f"x=unit(*S1), {PROBABILITIES}", dtypes=FLOATS),
    loss(
        "binary_cross_entropy(x, y, weight)",
        f"x=unit(*S1), {PROBABILITIES}, weight=unit(*broadcast(S1), grad=False)",
        name="binary_cross_entropy/weighted",
        dtypes=FLOATS,
    ),
    loss("binary_cross_entropy_with_logits(x, y)", f"x=real(*S1), {PROBABILITIES}"),
    loss("nll_loss(x, y)", CLASSES),
    loss("nll_loss(x, y, weight, ignore_index=1)", f"{CLASSES}, {WEIGHTS}", name="nll_loss/weighted"),
    loss("nll_loss(x, y)", "x=real(n, c), y=index(n, below=c)", name="nll_loss/2d"),
    loss("cross_entropy(x, y)", CLASSES),
    loss("cross_entropy(x, y, weight)", f"x=real(n, c), y=index(n, below=c), {WEIGHTS}", name="cross_entropy/weighted"),
    loss(
        "cross_entropy(x, y)",
        "x=real(n, c), y=tensor('U / U.sum(-1, keepdims=True)', n, c, grad=False)",
        name="cross_entropy/soft",
        dtypes=FLOATS,
    ),
    loss("cross_entropy(x, y, label_smoothing=0.25)", CLASSES, name="cross_entropy/smoothed"),
    loss("poisson_nll_loss(x, y)", "x=real(*S1), y=positive(*S1)"),
    loss("gaussian_nll_loss(x, y, variance)", f"{PAIR}, variance=tensor('U + 0.5', *S1, repeats=True)", dtypes=FLOATS),
    loss("soft_margin_loss(x, y)", f"x=real(*S1), {SIGNS.format('*S1')}", dtypes=FLOATS),
    loss("hinge_embedding_loss(x, y)", f"x=real(*S1), {SIGNS.format('*S1')}", dtypes=FLOATS),
    loss("margin_ranking_loss(x, z, y, 0.5)", f"x=real(n), z=real(n), {SIGNS.format('n')}", dtypes=FLOATS),
    loss("cosine_embedding_loss(x, z, y)", f"x=real(n, k), z=real(n, k), {SIGNS.format('n')}", dtypes=FLOATS),
    loss("triplet_margin_loss(x, y, z)", "x=real(n, k), y=real(n, k), z=real(n, k)"),
    loss("multi_margin_loss(x, y)", "x=real(n, c), y=index(n, below=c)"),
    loss("multilabel_margin_loss(x, y)", "x=real(n, c), y=tensor('np.argsort(U) - 1', n, c, dtypes=['int64'])"),
    loss("multilabel_soft_margin_loss(x, y)", "x=real(n, c), y=tensor('np.round(U)', n, c, grad=False, repeats=True)"),
    # Its gradient is the one with respect to the logits behind the log-probabilities.
    loss(
        "ctc_loss(x, y, steps, lengths)",
        "x=tensor('np.log(U / U.sum(-1, keepdims=True))', 6, n, max(c, 1) + 1), "
        "y=tensor(f'np.floor(U * {c}) + 1', n, 2, dtypes=['int32', 'int64'], repeats=True), "
        f"steps={LENGTHS.format(5)}, lengths={LENGTHS.format(1)}",
        "own-gradient",
        dtypes=FLOATS,
    ),
    loss("sigmoid_focal_loss(x, y)", "x=real(n, c), y=tensor('np.round(U)', n, c, grad=False, repeats=True)"),
    functional("log_loss(x, y)", "x=unit(n, 1), y=unit(n, 1, grad=False)", dtypes=FLOATS),
    functional("square_error_cost(x, y)", PAIR, "elementwise compound", numpy="(x - y) ** 2"),
    functional("dice_loss(x, y)", "x=unit(n, c), y=index(n, 1, below=c)", dtypes=FLOATS),
    functional("label_smooth(x, epsilon=0.25)", "x=unit(n, c)", dtypes=FLOATS),
]
