"""How Paddle spells normalisations and distances."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table, usual

DOCS = "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/nn"
FORMAT = "data_format='NHWC' if channels_last else 'NCHW'"  # each of these functions takes them for any rank

TABLE: Table = {
    **usual("layer_norm pairwise_distance"),
    **dict.fromkeys(("batch_norm", "group_norm"), Binding(keywords={"channels_last": FORMAT})),
    # It needs running statistics even in training, and keeps those of half precision in float32.
    "batch_norm/training": Binding(
        "zeros = paddle.zeros([x.shape[-1 if channels_last else 1]], "
        "'float64' if x.dtype == paddle.float64 else 'float32'); "
        "F.batch_norm(x, zeros, zeros + 1, weight=weight, bias=bias, training=training, epsilon=eps, "
        f"{FORMAT}, use_global_stats=use_global_stats)",
        defaults={"training": False},
    ),
    "batch_norm/running": Binding(
        "new_mean = mean.clone(); new_variance = variance.clone(); "
        f"F.batch_norm(x, new_mean, new_variance, training=True, momentum=momentum, {FORMAT}), new_mean, new_variance",
        conventions={
            "momentum_keeps": Convention(
                True, "The momentum is the share of the old statistics.", f"{DOCS}/BatchNorm2D_en.html"
            ),
            "correction": Convention(
                0, "The running variance follows the biased estimate.", f"{DOCS}/BatchNorm2D_en.html"
            ),
        },
    ),
    "instance_norm": Binding(keywords={"eps": "eps"}),
    # Its documentation's formula sums the squares, but it means to average them, as the others do.
    "local_response_norm": Binding(keywords={"channels_last": FORMAT}),
    "normalize": Binding(refuses={"dim": [[0, -1]]}),
    # Its documentation does not say what `eps` bounds, so only one too small to matter is drawn.
    "cosine_similarity": Binding(keywords={"eps": "eps"}, refuses={"eps": [5.0]}),
}
