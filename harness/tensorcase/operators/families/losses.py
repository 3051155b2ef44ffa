"""Losses."""

from typing import Any

from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.families.spelling import ALL_THREE, TWO, functional
from tensorcase.operators.specification import Operator

REDUCTION = "reduction=pick('mean', 'none', 'sum')"
PAIR = "x=real(*S1), y=real(*S1)"
PROBABILITIES = "y=unit(*S1, grad=False)"
SIGNS = "y=tensor('np.sign(U - 0.5)', {}, grad=False, repeats=True)"
CLASSES = "x=real(n, c, *B), y=index(n, *B, below=c)"
WEIGHTS = "weight=tensor('U + 0.5', c, grad=False, repeats=True)"
LENGTHS = "tensor('np.floor(U * 2) + {}', n, dtypes=['int64', 'int32'])"


def loss(call: str, frameworks: str, arguments: str, traits: str = "", **more: Any) -> Operator:
    spelt = {
        key: value.replace("...", "reduction=reduction") for key, value in more.items() if key in ALL_THREE.split()
    }
    reduced = f"{call[:-1]}, reduction=reduction)"
    return functional(reduced, frameworks, f"{arguments}, {REDUCTION}", f"compound {traits}", **{**more, **spelt})


def reduced(terms: str) -> str:
    return f"getattr(np, reduction, np.array)({terms})"


OPERATORS = [
    loss("l1_loss(x, y)", TWO, PAIR, "selects", numpy=reduced("abs(x - y)")),
    functional("l1_loss(x, y)", "jittor", PAIR, "selects compound", name="l1_loss/mean", numpy="abs(x - y).mean()"),
    loss("mse_loss(x, y)", ALL_THREE, PAIR, numpy=reduced("(x - y) ** 2")),
    loss("smooth_l1_loss(x, y)", ALL_THREE, PAIR),
    loss("huber_loss(x, y, delta=2.0)", "torch", PAIR),
    loss("kl_div(x, y)", TWO, f"x=real(*S1), {PROBABILITIES}"),
    loss("binary_cross_entropy(x, y)", TWO, f"x=unit(*S1), {PROBABILITIES}", dtypes=FLOATS),
    loss(
        "binary_cross_entropy(x, y, weight)",
        TWO,
        f"x=unit(*S1), {PROBABILITIES}, weight=unit(*broadcast(S1), grad=False)",
        name="binary_cross_entropy/weighted",
        dtypes=FLOATS,
    ),
    loss(
        "binary_cross_entropy_with_logits(x, y)",
        TWO,
        f"x=real(*S1), {PROBABILITIES}",
        jittor="nn.binary_cross_entropy_with_logits(x, y)",
    ),
    loss("nll_loss(x, y)", TWO, CLASSES),
    loss("nll_loss(x, y, weight, ignore_index=1)", TWO, f"{CLASSES}, {WEIGHTS}", name="nll_loss/weighted"),
    loss("nll_loss(x, y)", "jittor", "x=real(n, c), y=index(n, below=c)", name="nll_loss/2d"),
    loss("cross_entropy(x, y)", "torch", CLASSES, paddle="F.cross_entropy(x, y, axis=1, ...)"),
    loss(
        "cross_entropy(x, y, weight)",
        TWO,
        f"x=real(n, c), y=index(n, below=c), {WEIGHTS}",
        name="cross_entropy/weighted",
        jittor="nn.cross_entropy_loss(x, y, weight, ...)",
    ),
    loss(
        "cross_entropy(x, y)",
        "torch",
        "x=real(n, c), y=tensor('U / U.sum(-1, keepdims=True)', n, c, grad=False)",
        name="cross_entropy/soft",
        paddle="F.cross_entropy(x, y, soft_label=True, ...)",
        dtypes=FLOATS,
    ),
    loss("cross_entropy(x, y, label_smoothing=0.25)", "torch", CLASSES, name="cross_entropy/smoothed"),
    loss("poisson_nll_loss(x, y)", TWO, "x=real(*S1), y=positive(*S1)"),
    loss(
        "gaussian_nll_loss(x, y, variance)",
        TWO,
        f"{PAIR}, variance=tensor('U + 0.5', *S1, repeats=True)",
        dtypes=FLOATS,
    ),
    loss("soft_margin_loss(x, y)", TWO, f"x=real(*S1), {SIGNS.format('*S1')}", dtypes=FLOATS),
    loss("hinge_embedding_loss(x, y)", TWO, f"x=real(*S1), {SIGNS.format('*S1')}", dtypes=FLOATS),
    loss("margin_ranking_loss(x, z, y, 0.5)", TWO, f"x=real(n), z=real(n), {SIGNS.format('n')}", dtypes=FLOATS),
    loss("cosine_embedding_loss(x, z, y)", TWO, f"x=real(n, k), z=real(n, k), {SIGNS.format('n')}", dtypes=FLOATS),
    loss("triplet_margin_loss(x, y, z)", TWO, "x=real(n, k), y=real(n, k), z=real(n, k)"),
    loss("multi_margin_loss(x, y)", TWO, "x=real(n, c), y=index(n, below=c)"),
    loss(
        "multilabel_margin_loss(x, y)", "torch", "x=real(n, c), y=tensor('np.argsort(U) - 1', n, c, dtypes=['int64'])"
    ),
    loss(
        "multilabel_soft_margin_loss(x, y)",
        "torch",
        "x=real(n, c), y=tensor('np.round(U)', n, c, grad=False, repeats=True)",
        paddle="F.multi_label_soft_margin_loss(x, y, ...)",
    ),
    # Its gradient is the one with respect to the logits behind the log-probabilities.
    loss(
        "ctc_loss(x, y, steps, lengths)",
        TWO,
        "x=tensor('np.log(U / U.sum(-1, keepdims=True))', 6, n, max(c, 1) + 1), "
        "y=tensor(f'np.floor(U * {c}) + 1', n, 2, dtypes=['int32', 'int64'], repeats=True), "
        f"steps={LENGTHS.format(5)}, lengths={LENGTHS.format(1)}",
        "own-gradient",
        dtypes=FLOATS,
    ),
    loss("sigmoid_focal_loss(x, y)", "paddle", "x=real(n, c), y=tensor('np.round(U)', n, c, grad=False, repeats=True)"),
    functional("log_loss(x, y)", "paddle", "x=unit(n, 1), y=unit(n, 1, grad=False)", dtypes=FLOATS),
    functional("square_error_cost(x, y)", "paddle", PAIR, "elementwise compound", numpy="(x - y) ** 2"),
    functional("dice_loss(x, y)", "paddle", "x=unit(n, c), y=index(n, 1, below=c)", dtypes=FLOATS),
    functional("label_smooth(x, epsilon=0.25)", "paddle", "x=unit(n, c)", dtypes=FLOATS),
]
