"""How Jittor spells its modules."""

from __future__ import annotations

from typing import Any

from ...bindings import Binding, Modules, Table

FILLED = """\
def filled(module, salt=""):
    for name, each in module.state_dict().items():
        each.assign(jt.array(weights(salt + name, *each.shape).astype("float32")).cast(each.dtype))
    return module
"""
SOURCE = Modules(
    prefix="nn",
    setup=FILLED,
    made=(
        "{name} = filled({constructor}); [each.assign(each.cast(x.dtype)) for each in {name}.parameters()]; "
        "{name}.train() if training else {name}.eval()"
    ),
    frozen="[each.stop_grad() for each in module.parameters()]",
    loaded="module.load_state_dict(saved.state_dict())",
    gradients="jt.grad(loss, module.parameters())",
    inference={"call": "jt.no_grad()"},
)

NAMED_PADDING = ("same", "valid")
NORM = "width, eps=eps, momentum=momentum, affine=affine"
RECURRENT = "num_layers=num_layers, bias=bias, batch_first=batch_first, dropout=dropout, bidirectional=bidirectional"
INPUTS = "*{'self': (x, x, x), 'memory': (x, key, key), 'separate': (x, key, value)}[inputs]"
MASK = "causal_mask if is_causal else attn_mask if attn_bias is None else attn_bias"


def _layer(name: str, arguments: str, call: str = "module(x)", **fields: Any) -> Table:
    """Return a layer's binding."""
    return {name: Binding(SOURCE.spelling(f"nn.{name}({arguments})", call), **fields)}


def _tuples(names: str) -> str:
    """Return arguments for options whose values for each axis Jittor takes only as a tuple."""
    return ", ".join(f"{name}=tuple({name}) if isinstance({name}, list) else {name}" for name in names.split())


def _recurrent(name: str, option: str, lacks: str, state: str = "state") -> Table:
    """Return the bindings of a recurrent layer, which has this option of its own, and of its cell."""
    call = f"module(x, hx={state})"
    of_cell = f"width, hidden_size, bias=bias{option if name == 'RNN' else ''}"
    return {
        **_layer(name, f"width, hidden_size, {RECURRENT}{option}", f"{call}[1 if final_state else 0]", lacks=lacks),
        **_layer(f"{name}Cell", of_cell, call, lacks=f"{lacks} proj_size"),
    }


CONVOLUTION = f"width, out_channels, {_tuples('kernel_size stride padding dilation')}, bias=bias"
TRANSPOSED = f"{CONVOLUTION}, {_tuples('output_padding')}"
PLAIN: dict[str, Any] = {"lacks": "padding_mode channels_last", "refuses": {"padding": NAMED_PADDING}}

# BatchNorm's statistics are left out: no documentation says which estimate updates its running variance.
TABLE: Table = {
    **_layer("Linear", "width, out_features, bias=bias"),
    **_layer("Bilinear", "width, other_width, out_features, bias=bias", "module(x, y)"),
    **_layer("PReLU", "num_parameters", lacks="channels_last"),
    "PReLU/new": "module = nn.PReLU(1, init_=init); module.weight.assign(module.weight.cast(x.dtype)); module(x)",
    # Over one axis it takes only numbers.
    **_layer(
        "Conv1d",
        "width, out_channels, kernel_size, stride=stride, padding=padding, dilation=dilation, groups=groups, bias=bias",
        lacks="padding_mode channels_last",
        refuses={"padding": (*NAMED_PADDING, [2]), "kernel_size": [[4]], "stride": [[2]], "dilation": [[1]]},
    ),
    **_layer("Conv2d", f"{CONVOLUTION}, groups=groups", **PLAIN),
    **_layer("Conv3d", f"{CONVOLUTION}, groups=groups", **PLAIN),
    **_layer(
        "ConvTranspose2d",
        f"{TRANSPOSED}, groups=groups",
        lacks="output_size channels_last",
        refuses={"padding": NAMED_PADDING},
    ),
    **_layer(
        "ConvTranspose3d", TRANSPOSED, lacks="groups output_size channels_last", refuses={"padding": NAMED_PADDING}
    ),
    **{
        name: Binding(SOURCE.spelling(f"nn.{name}({NORM})"), lacks=f"bias track_running_stats {lacks}")
        for kind, lacks in (("Batch", "channels_last use_global_stats"), ("Instance", ""))
        for name in (f"{kind}Norm{rank}d" for rank in "123")
    },
    **_layer("GroupNorm", "num_groups, width, eps=eps, affine=affine", lacks="bias channels_last"),
    **_layer("LayerNorm", "normalized_shape, eps=eps, elementwise_affine=affine", lacks="bias"),
    **_recurrent("RNN", ", nonlinearity=nonlinearity", "cell proj_size"),
    **_recurrent("GRU", "", "cell nonlinearity proj_size"),
    **_recurrent("LSTM", ", proj_size=proj_size", "nonlinearity", "None if state is None else (state, cell)"),
    "MultiheadAttention": SOURCE.spelling(
        "jt.attention.MultiheadAttention(width, num_heads, dropout=dropout, bias=bias, add_bias_kv=add_bias_kv, "
        "add_zero_attn=add_zero_attn, kdim=kdim, vdim=vdim, batch_first=batch_first)",
        f"module({INPUTS}, key_padding_mask=key_padding_mask, need_weights=need_weights, attn_mask={MASK}, "
        "average_attn_weights=average_attn_weights, is_causal=is_causal)[slice(2) if gives_weights else 0]",
    ),
}
