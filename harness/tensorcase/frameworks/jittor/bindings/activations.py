"""How Jittor spells activations."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual

TABLE: Table = {
    **usual("relu relu6 elu silu mish hardtanh softmax log_softmax"),
    **renamed(logsigmoid="log_sigmoid"),
    "leaky_relu": Binding(keywords={"negative_slope": "scale"}),
    "gelu": Binding(lacks="approximate"),
    "softplus": Binding(lacks="threshold"),  # past its own, it goes on along a line with another offset
    "dropout": Binding(keywords={"training": "is_train"}, defaults={"training": False}, lacks="mode"),
}
