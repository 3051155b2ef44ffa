"""How torch spells its modules."""

from __future__ import annotations

from typing import Any

from ...bindings import Binding, Convention, Modules, Table

FILLED = """\
def filled(module, salt=""):
    for name, each in module.state_dict().items():
        if each.is_floating_point():
            each.copy_(torch.tensor(weights(salt + name, *each.shape)))
    return module
"""
SOURCE = Modules(
    prefix="torch.nn",
    setup=FILLED,
    made="{name} = filled({constructor}).to(device, x.dtype).train(training)",
    frozen="module.requires_grad_(False)",
    loaded=(
        "import io; file = io.BytesIO(); torch.save(saved.state_dict(), file); "
        "module.load_state_dict(torch.load(io.BytesIO(file.getvalue())))"
    ),
    gradients="loss.backward(); [each.grad for each in module.parameters()]",
    inference={"call": "torch.no_grad()", "inference-mode": "torch.inference_mode()"},
)

RANKS = (1, 2, 3)
FORMATS = {2: "torch.channels_last", 3: "torch.channels_last_3d"}  # by the number of spatial axes
CONVOLUTION = "width, out_channels, kernel_size, stride=stride, padding=padding, dilation=dilation, groups=groups"
NORM = "width, eps=eps, momentum=momentum, affine=affine, track_running_stats=track_running_stats, bias=bias"
RECURRENT = "num_layers=num_layers, bias=bias, batch_first=batch_first, dropout=dropout, bidirectional=bidirectional"
PACKED = "torch.nn.utils.rnn.pack_padded_sequence(x, lengths.cpu(), batch_first=batch_first, enforce_sorted=False)"
UNPACKED = "torch.nn.utils.rnn.pad_packed_sequence(packed, batch_first, total_length=x.shape[int(batch_first)])[0]"
INPUTS = "*{'self': (x, x, x), 'memory': (x, key, key), 'separate': (x, key, value)}[inputs]"
MASK = "causal_mask if is_causal else attn_mask if attn_bias is None else attn_bias"


def _layer(name: str, arguments: str, call: str = "module(x)", rank: int = 0, **fields: Any) -> Table:
    """Return a layer's binding. In its forms the constructor is told the dtype, or images have channels last."""
    constructor = f"torch.nn.{name}({arguments}"
    forms = {"typed": f"module = filled({constructor}, device=device, dtype=x.dtype)).train(training); {call}"}
    if rank in FORMATS:
        forms["channels-last"] = SOURCE.spelling(f"{constructor})", f"module.to(memory_format={FORMATS[rank]}); {call}")
    return {name: Binding(SOURCE.spelling(f"{constructor})", call), forms=forms, **fields)}


def _batch_optional(name: str) -> dict[str, Convention]:
    """Return the conventions of a layer that documents an input without a batch."""
    link = f"https://pytorch.org/docs/stable/generated/torch.nn.{name}.html"
    return {"batch_optional": Convention(True, "The axis of the batch may be left out.", link)}


def _spatial(rank: int) -> Table:
    """Return the bindings of the layers for this many spatial axes."""
    batch_norm, instance_norm = f"BatchNorm{rank}d", f"InstanceNorm{rank}d"
    return {
        **_layer(
            f"Conv{rank}d", f"{CONVOLUTION}, bias=bias, padding_mode=padding_mode", rank=rank, lacks="channels_last"
        ),
        **_layer(
            f"ConvTranspose{rank}d",
            f"{CONVOLUTION}, output_padding=output_padding, bias=bias",
            "module(x, output_size=output_size)",
            rank,
            lacks="channels_last",
            refuses={"padding": ("same", "valid")},
        ),
        **_layer(batch_norm, NORM, rank=rank, lacks="channels_last use_global_stats"),
        **_layer(
            instance_norm, NORM, rank=rank, defaults={"affine": False}, conventions=_batch_optional(instance_norm)
        ),
        f"{batch_norm}/running": Binding(
            SOURCE.spelling(
                f"torch.nn.{batch_norm}(width, momentum=momentum)",
                "module(x); module(y); module.running_mean, module.running_var",
            ),
            lacks="channels_last",
        ),
        f"{instance_norm}/running": SOURCE.spelling(
            f"torch.nn.{instance_norm}(width, momentum=momentum, track_running_stats=True)",
            "module(x); module.running_mean",
        ),
    }


def _recurrent(name: str, option: str, lacks: str, state: str = "state") -> Table:
    """Return the bindings of a recurrent layer, which has this option of its own, and of its cell."""
    arguments = f"width, hidden_size, {RECURRENT}{option}"
    unpacking = f"packed, last = module({PACKED}, hx={state}); last if final_state else {UNPACKED}"
    call = f"module(x, hx={state})[1 if final_state else 0]"
    return {
        **_layer(name, arguments, call, lacks=lacks, conventions=_batch_optional(name)),
        f"{name}/padded": Binding(SOURCE.spelling(f"torch.nn.{name}({arguments})", unpacking), lacks=lacks),
        **_layer(
            f"{name}Cell",
            f"width, hidden_size, bias=bias{option if name == 'RNN' else ''}",
            f"module(x, hx={state})",
            lacks=f"{lacks} proj_size",
            conventions=_batch_optional(f"{name}Cell"),
        ),
    }


TABLE: Table = {
    **_layer("Linear", "width, out_features, bias=bias"),
    **_layer("Bilinear", "width, other_width, out_features, bias=bias", "module(x, y)"),
    **_layer("PReLU", "num_parameters", rank=2, lacks="channels_last"),
    "PReLU/new": "module = torch.nn.PReLU(1, init=init).to(device, x.dtype); module(x)",
    **{name: binding for rank in RANKS for name, binding in _spatial(rank).items()},
    **_layer("GroupNorm", "num_groups, width, eps=eps, affine=affine, bias=bias", rank=2, lacks="channels_last"),
    **_layer("LayerNorm", "normalized_shape, eps=eps, elementwise_affine=affine, bias=bias"),
    **_layer("RMSNorm", "normalized_shape, eps=eps, elementwise_affine=affine", defaults={"eps": None}),
    **_recurrent("RNN", ", nonlinearity=nonlinearity", "cell proj_size"),
    **_recurrent("GRU", "", "cell nonlinearity proj_size"),
    **_recurrent("LSTM", ", proj_size=proj_size", "nonlinearity", "None if state is None else (state, cell)"),
    **_layer(
        "MultiheadAttention",
        "width, num_heads, dropout=dropout, bias=bias, add_bias_kv=add_bias_kv, add_zero_attn=add_zero_attn, "
        "kdim=kdim, vdim=vdim, batch_first=batch_first",
        f"module({INPUTS}, key_padding_mask=key_padding_mask, need_weights=need_weights, attn_mask={MASK}, "
        "average_attn_weights=average_attn_weights, is_causal=is_causal)[slice(2) if gives_weights else 0]",
        conventions=_batch_optional("MultiheadAttention"),
    ),
    **_layer(
        "TransformerEncoderLayer",
        "width, num_heads, dim_feedforward, dropout=dropout, activation=activation, layer_norm_eps=eps, "
        "batch_first=batch_first, norm_first=norm_first, bias=bias",
        f"module(x, src_mask={MASK}, src_key_padding_mask=key_padding_mask, is_causal=is_causal)",
        lacks="attn_dropout act_dropout",
        defaults={"dropout": 0.1},
        conventions=_batch_optional("Transformer"),
    ),
}
