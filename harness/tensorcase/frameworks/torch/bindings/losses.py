"""How torch spells losses."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("""
        l1_loss mse_loss huber_loss poisson_nll_loss gaussian_nll_loss kl_div binary_cross_entropy
        binary_cross_entropy_with_logits multilabel_soft_margin_loss nll_loss soft_margin_loss hinge_embedding_loss
        margin_ranking_loss cosine_embedding_loss triplet_margin_loss multi_margin_loss multilabel_margin_loss
    """),
    "smooth_l1_loss": Binding(fixed={"is_huber": False}),
    **dict.fromkeys(("cross_entropy", "cross_entropy/soft"), Binding(lacks="dim use_softmax")),
    "triplet_margin_with_distance_loss": Binding(
        keywords={"manhattan": "distance_function=(lambda a, b: (a - b).abs().sum(-1)) if manhattan else None"}
    ),
    "ctc_loss": Binding(lacks="norm_by_times"),
}
