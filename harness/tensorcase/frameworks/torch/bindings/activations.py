"""How torch spells activations."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

TABLE: Table = {
    **usual("""
        relu relu6 leaky_relu elu celu gelu silu mish hardtanh hardswish hardshrink softshrink tanhshrink softsign
        softplus logsigmoid threshold rrelu glu softmin
    """),
    "selu": Binding(lacks="scale alpha"),
    "hardsigmoid": Binding(lacks="slope offset"),
    "prelu": Binding(lacks="channels_last"),
    "softmax": "torch.softmax(x, dim)",
    "log_softmax": "torch.log_softmax(x, dim)",
    "dropout": Binding(lacks="mode"),
}
