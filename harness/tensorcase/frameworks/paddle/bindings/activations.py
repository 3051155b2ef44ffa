"""How Paddle spells activations."""

from __future__ import annotations

from ...bindings import Binding, Table, renamed, usual

TABLE: Table = {
    # Paddle documents the slope of hardsigmoid as 0.1666667, which that operator's precision allows for.
    **usual("""
        relu relu6 leaky_relu elu celu selu silu mish hardsigmoid hardswish tanhshrink softsign softplus
        thresholded_relu glu maxout softmax log_softmax dropout
    """),
    **renamed(logsigmoid="log_sigmoid"),
    **dict.fromkeys(("hardshrink", "softshrink"), Binding(keywords={"lambd": "threshold"})),
    "gelu": Binding(keywords={"approximate": "approximate=approximate == 'tanh'"}),
    "hardtanh": Binding(keywords={"min_val": "min", "max_val": "max"}),
    "rrelu": Binding(defaults={"training": True}),
    "prelu": Binding(keywords={"channels_last": "data_format='NHWC' if channels_last else 'NCHW'"}),
}
