"""How Paddle spells losses."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, renamed, usual

DOCS = "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/nn/functional/{}_en.html"
WEIGHS_SAMPLES = Convention(
    True, "With soft labels, a sample's whole loss is scaled by one weight.", DOCS.format("cross_entropy")
)
KEEPS_AXIS = Convention(
    True, "With soft labels, the losses keep the axis of classes, with size 1.", DOCS.format("cross_entropy")
)
TAKES_LOGITS = Convention(True, "It takes a softmax of its input first.", DOCS.format("ctc_loss"))

TABLE: Table = {
    **usual("""
        square_error_cost poisson_nll_loss gaussian_nll_loss kl_div binary_cross_entropy
        binary_cross_entropy_with_logits log_loss dice_loss label_smooth nll_loss soft_margin_loss hinge_embedding_loss
        margin_ranking_loss cosine_embedding_loss triplet_margin_loss multi_margin_loss
    """),
    **renamed(multilabel_margin_loss="multi_label_margin_loss"),
    "multilabel_soft_margin_loss": "F.multi_label_soft_margin_loss(x, y, weight=weight, reduction=reduction)",
    **dict.fromkeys(("l1_loss", "mse_loss"), Binding(lacks="weight")),
    "smooth_l1_loss": Binding(keywords={"beta": "delta"}, refuses={"beta": [0.0]}),
    "sigmoid_focal_loss": Binding(defaults={"reduction": "sum"}),
    "cross_entropy": Binding(
        defaults={"dim": -1},
        refuses={"ignore_index": [-1]},  # it documents that a negative one ignores nothing
        conventions={"weighs_samples": WEIGHS_SAMPLES},
    ),
    "cross_entropy/soft": Binding(
        "F.cross_entropy(x, y, weight=weight, reduction=reduction, soft_label=True, axis=dim, "
        "use_softmax=use_softmax, label_smoothing=label_smoothing)",
        defaults={"dim": -1},
        conventions={"weighs_samples": WEIGHS_SAMPLES, "keeps_axis": KEEPS_AXIS},
    ),
    "triplet_margin_with_distance_loss": Binding(
        keywords={"manhattan": "distance_function=(lambda a, b: (a - b).abs().sum(-1)) if manhattan else None"}
    ),
    "ctc_loss": Binding(conventions={"takes_logits": TAKES_LOGITS}),
}
