"""How Jittor spells losses."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

MEAN_OR_SUM = Binding(keywords={"reduction": "size_average=reduction == 'mean'"}, refuses={"reduction": ["none"]})

TABLE: Table = {
    **usual("nll_loss/2d"),
    "l1_loss": Binding(lacks="reduction weight"),
    "mse_loss": Binding(lacks="weight"),
    "smooth_l1_loss": Binding(lacks="beta is_huber"),
    "binary_cross_entropy": MEAN_OR_SUM._replace(aka="bce_loss"),
    "binary_cross_entropy_with_logits": MEAN_OR_SUM,
    "cross_entropy/2d": "nn.cross_entropy_loss(x, y, weight=weight, ignore_index=ignore_index, reduction=reduction)",
}
