"""How Paddle spells its modules."""

from __future__ import annotations

from typing import Any

from ...bindings import Binding, Convention, Modules, Table

FILLED = r"""def filled(module, salt=""):
    import re

    usual_names = {
        "^(scale|_weight)$": "weight",
        "^_(mean|var).*": r"running_\1",
        r"([qkv]_proj)\.": r"\1_",
        "weight_ho": "weight_hr",
        r"(\d+)\.cell(?:_fw)?\.(.*)": r"\2_l\1",
        r"(\d+)\.cell_bw\.(.*)": r"\2_l\1_reverse",
    }
    linear = paddle.nn.Linear, paddle.nn.MultiHeadAttention, paddle.nn.TransformerEncoderLayer
    for name, each in module.state_dict().items():
        for own, usual in usual_names.items():
            name = re.sub(own, usual, name)
        if each.stop_gradient and "running" not in name and np.isin(each.astype("float32").numpy(), (0, 1)).all():
            continue  # it stands in for a parameter that was not asked for
        is_transposed = isinstance(module, linear) or "weight_hr" in name
        values = weights(salt + name, *each.shape[::-1]).T if is_transposed else weights(salt + name, *each.shape)
        each.set_value(paddle.to_tensor(values.copy(), "float32").astype(each.dtype))
    return module
"""
SET_TO_TRAINING = "{name}.train() if training else {name}.eval()"
SOURCE = Modules(
    prefix="paddle.nn",
    setup=FILLED,
    made=(
        "{name} = filled({constructor}); {name}.to(dtype=x.dtype) if x.dtype != paddle.float32 else None; "
        + SET_TO_TRAINING
    ),
    frozen="[setattr(each, 'stop_gradient', True) for each in module.parameters()]",
    loaded=(
        "import io; file = io.BytesIO(); paddle.save(saved.state_dict(), file); "
        "module.set_state_dict(paddle.load(io.BytesIO(file.getvalue())))"
    ),
    gradients="loss.backward(); [each.grad for each in module.parameters()]",
    inference={"call": "paddle.no_grad()"},
)

DOCS = "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/nn"
AXES = {1: "L", 2: "HW", 3: "DHW"}
ANY_FORMAT = "data_format='NHWC' if channels_last else 'NCHW'"  # where it takes these two for any rank
BIAS = "bias_attr=None if bias else False"
AFFINE = "weight_attr=None if affine else False, bias_attr=None if affine and bias else False"
FIXED = "paddle.ParamAttr(trainable=False)"
FIXED_WEIGHT = f"weight_attr={FIXED}"
CONVOLUTION = "width, out_channels, kernel_size, stride=stride, padding=padding, dilation=dilation, groups=groups"
CELL_BIASES = "bias_ih_attr=None if bias else False, bias_hh_attr=None if bias else False"
RECURRENT = (
    "num_layers=num_layers, direction='bidirect' if bidirectional else 'forward', time_major=not batch_first, "
    "dropout=dropout"
)
# Its documentation does not say what the outputs hold past a sequence's length, so they are cleared.
WITHIN = (
    "within = (paddle.arange(x.shape[int(batch_first)]) < lengths.astype('int64')[:, None]).astype(outputs.dtype); "
    "last if final_state else outputs * (within if batch_first else within.T)[:, :, None]"
)
INPUTS = "*{'self': (x, x, x), 'memory': (x, key, key), 'separate': (x, key, value)}[inputs]"
MASK = "attn_mask if attn_bias is None else attn_bias"
OTHER_MASKS = "causal_mask key_padding_mask is_causal"


def _layer(
    name: str, arguments: str, call: str = "module(x)", *, fixing: str = "", typed: str = "", **fields: Any
) -> Table:
    """Return a layer's binding.

    In one form the arguments `fixing` keep its weights from being trained. In another the constructor has the
    arguments `typed`, which only new releases take, and is told the dtype.
    """
    maker, forms = f"paddle.nn.{fields.get('aka', name)}", {}
    if fixing:
        forms["fixed-weights"] = SOURCE.spelling(f"{maker}({arguments}, {fixing})", call)
    if typed:
        made = f"module = filled({maker}({typed}, dtype=x.dtype))"
        forms["typed"] = f"{made}; {SET_TO_TRAINING.format(name='module')}; {call}"
    return {name: Binding(SOURCE.spelling(f"{maker}({arguments})", call), forms=forms, **fields)}


def _each_end(aka: str) -> dict[str, Convention]:
    """Return the conventions of a layer that documents a padding for each end of an axis."""
    return {
        "each_end": Convention(True, "The two ends of an axis may have different padding.", f"{DOCS}/{aka}_en.html")
    }


def _masks(aka: str) -> dict[str, Convention]:
    """Return the conventions of a layer that takes a mask for its attention."""
    link = f"{DOCS}/{aka}_en.html"
    return {
        "mask_broadcasts": Convention(True, "The mask broadcasts to the batch, heads, queries and keys.", link),
        "true_shows": Convention(True, "A boolean mask is false at the unwanted positions.", link),
    }


def _convolutions(rank: int, data_format: str) -> Table:
    """Return the bindings of the convolutions over this many axes."""
    plain, transposed = f"Conv{rank}D", f"Conv{rank}DTranspose"
    return {
        **_layer(
            f"Conv{rank}d",
            f"{CONVOLUTION}, padding_mode=padding_mode, {BIAS}, {data_format}",
            fixing=FIXED_WEIGHT,
            typed=f"{CONVOLUTION}, padding_mode=padding_mode, bias=bias, {data_format}",
            aka=plain,
            conventions=_each_end(plain),
        ),
        **_layer(
            f"ConvTranspose{rank}d",
            f"{CONVOLUTION}, output_padding=output_padding, {BIAS}, {data_format}",
            "module(x, output_size=output_size)",
            fixing=FIXED_WEIGHT,
            aka=transposed,
            conventions=_each_end(transposed),
        ),
    }


def _norms(rank: int, data_format: str) -> Table:
    """Return the bindings of the norms for this many spatial axes."""
    aka, link = f"BatchNorm{rank}D", f"{DOCS}/BatchNorm{rank}D_en.html"
    return {
        **_layer(
            f"BatchNorm{rank}d",
            f"width, momentum=momentum, epsilon=eps, {AFFINE}, {data_format}, use_global_stats=use_global_stats",
            aka=aka,
            lacks="track_running_stats",
            defaults={"momentum": 0.9},
        ),
        f"BatchNorm{rank}d/running": Binding(
            SOURCE.spelling(
                f"paddle.nn.{aka}(width, momentum=momentum, {data_format})",
                "module(x); module(y); module._mean, module._variance",
            ),
            aka=aka,
            refuses={"momentum": [None]},
            conventions={
                "momentum_keeps": Convention(True, "The momentum is the share of the old statistics.", link),
                "correction": Convention(0, "The running variance follows the biased estimate.", link),
            },
        ),
        # It has its weight and its bias only together.
        **_layer(
            f"InstanceNorm{rank}d",
            "width, epsilon=eps, momentum=momentum, "
            "weight_attr=None if affine else False, bias_attr=None if affine else False",
            aka=f"InstanceNorm{rank}D",
            lacks="bias track_running_stats",
            defaults={"momentum": 0.9},
        ),
    }


def _spatial(rank: int) -> Table:
    """Return the bindings of the layers for this many spatial axes."""
    data_format = f"data_format='N{AXES[rank]}C' if channels_last else 'NC{AXES[rank]}'"
    return {**_convolutions(rank, data_format), **_norms(rank, data_format)}


def _recurrent(name: str, aka: str, option: str, lacks: str, state: str = "state") -> Table:
    """Return the bindings of a recurrent layer, which has this option of its own, and of its cell."""
    of_cell = f"width, hidden_size{option}, {CELL_BIASES}"
    arguments, fixing = f"{of_cell}, {RECURRENT}", f"weight_ih_attr={FIXED}, weight_hh_attr={FIXED}"
    padded = f"outputs, last = module(x, initial_states={state}, sequence_length=lengths); {WITHIN}"
    call = f"module(x, initial_states={state})[1 if final_state else 0]"
    fields: dict[str, Any] = {"aka": aka, "lacks": lacks, "defaults": {"batch_first": True}}
    return {
        **_layer(name, arguments, call, fixing=fixing, **fields),
        f"{name}/padded": Binding(SOURCE.spelling(f"paddle.nn.{aka}({arguments})", padded), **fields),
        **_layer(f"{name}Cell", of_cell, f"module(x, states={state})[1]", fixing=fixing, aka=f"{aka}Cell", lacks=lacks),
    }


TABLE: Table = {
    **_layer("Linear", f"width, out_features, {BIAS}", fixing=FIXED_WEIGHT),
    **_layer("Bilinear", f"width, other_width, out_features, {BIAS}", "module(x, y)", fixing=FIXED_WEIGHT),
    **_layer("PReLU", f"num_parameters, {ANY_FORMAT}", fixing=FIXED_WEIGHT),
    "PReLU/new": "module = paddle.nn.PReLU(1, init=init); module.to(dtype=x.dtype); module(x)",
    **{name: binding for rank in AXES for name, binding in _spatial(rank).items()},
    **_layer(
        "GroupNorm",
        f"num_groups, width, epsilon=eps, {AFFINE}, {ANY_FORMAT}",
        typed=f"num_groups, width, epsilon=eps, affine=affine, {BIAS}, {ANY_FORMAT}",
    ),
    **_layer(
        "LayerNorm",
        f"normalized_shape, epsilon=eps, {AFFINE}",
        typed="normalized_shape, epsilon=eps, elementwise_affine=affine, bias=bias",
    ),
    **_recurrent("RNN", "SimpleRNN", ", activation=nonlinearity", "cell proj_size"),
    **_recurrent("GRU", "GRU", "", "cell nonlinearity proj_size"),
    **_recurrent("LSTM", "LSTM", ", proj_size=proj_size", "nonlinearity", "None if state is None else (state, cell)"),
    **_layer(
        "MultiheadAttention",
        f"width, num_heads, dropout=dropout, kdim=kdim, vdim=vdim, need_weights=need_weights, {BIAS}",
        f"paddle.utils.flatten(module({INPUTS}, attn_mask={MASK}))[slice(2) if gives_weights else 0]",
        fixing=FIXED_WEIGHT,
        aka="MultiHeadAttention",
        lacks=f"{OTHER_MASKS} add_bias_kv add_zero_attn",
        fixed={"batch_first": True, "average_attn_weights": False},
        defaults={"need_weights": False},
        conventions=_masks("MultiHeadAttention"),
    ),
    **_layer(
        "TransformerEncoderLayer",
        "width, num_heads, dim_feedforward, dropout=dropout, activation=activation, attn_dropout=attn_dropout, "
        f"act_dropout=act_dropout, normalize_before=norm_first, {BIAS}, layer_norm_eps=eps",
        f"module(x, src_mask={MASK})",
        fixing=FIXED_WEIGHT,
        lacks=OTHER_MASKS,
        fixed={"batch_first": True},
        defaults={"dropout": 0.1},
        conventions={
            **_masks("TransformerEncoderLayer"),
            "norms_keep_bias": Convention(
                True,
                "The option for the bias is only that of attention and the linear layers.",
                f"{DOCS}/TransformerEncoderLayer_en.html",
            ),
        },
    ),
}
