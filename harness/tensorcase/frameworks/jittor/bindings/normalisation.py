"""How Jittor spells normalisations and distances."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("layer_norm instance_norm"),
    "batch_norm": Binding(lacks="training channels_last use_global_stats"),
    "group_norm": Binding(lacks="channels_last"),
    # Its documentation does not say what `eps` bounds.
    "normalize": Binding("jt.normalize(x, p=p, dim=dim)", lacks="eps", refuses={"p": [3.0, 1.5, float("inf")]}),
}
