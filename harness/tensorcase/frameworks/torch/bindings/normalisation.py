"""How torch spells normalisations and distances."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

COPIES = "new_mean = mean.clone(); new_variance = variance.clone()"  # the call writes to its running statistics

TABLE: Table = {
    **usual("layer_norm instance_norm normalize weight_norm cosine_similarity pairwise_distance"),
    **dict.fromkeys(("group_norm", "local_response_norm"), Binding(lacks="channels_last")),
    "rms_norm": Binding(defaults={"eps": None}),
    "batch_norm": Binding(lacks="training channels_last use_global_stats"),
    "batch_norm/training": Binding(
        "F.batch_norm(x, None, None, weight=weight, bias=bias, training=True, eps=eps)",
        lacks="training channels_last use_global_stats",
    ),
    "batch_norm/running": Binding(
        f"{COPIES}; F.batch_norm(x, new_mean, new_variance, training=True, momentum=momentum), new_mean, new_variance",
        lacks="channels_last",
    ),
    "instance_norm/running": (
        f"{COPIES}; "
        "F.instance_norm(x, new_mean, new_variance, use_input_stats=use_input_stats, momentum=momentum), new_mean"
    ),
}
