"""Multi-head attention, and the layer of a transformer's encoder."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from tensorcase.operators.definition import Array, Family, Pick, one_of
from tensorcase.operators.families.activations import gelu
from tensorcase.operators.families.attention import attended
from tensorcase.operators.families.modules.parameters import (
    BUILDS,
    Dropout,
    LastSize,
    as_given,
    batch_axis,
    batch_major,
    dense,
    for_activation,
    weights,
)
from tensorcase.operators.families.normalisation import Eps, layer_norm
from tensorcase.operators.signature import Declared, put, real, tensor

specify = Family()

LONGEST = 67  # positions. The scores have their square


def _queries(pick: Pick, b: int, m: int, d: int, num_heads: int, batch_first: bool, batch_optional: bool) -> Declared:
    """Declare a batch of sequences, or one alone, whose features divide among the heads."""
    batch, positions = batch_axis(pick, min(b, 5), batch_optional), [min(m, LONGEST)]
    return real(*(batch + positions if batch_first else positions + batch), num_heads * min(d, 17))


def _encoded(
    pick: Pick, b: int, m: int, d: int, num_heads: int, activation: str, batch_first: bool, batch_optional: bool
) -> Declared:
    """Declare the sequences that an encoder is given."""
    return for_activation(_queries(pick, b, m, d, num_heads, batch_first, batch_optional), activation)


def _keys(x: Declared, n: int, inputs: str, kdim: int | None, batch_first: bool) -> Declared | None:
    """Declare the keys, unless they are the queries."""
    outer = put(x.shape[:-1], -1 if batch_first else 0, min(n, LONGEST))
    return None if inputs == "self" else real(*outer, kdim or x.shape[-1])


def _values(x: Declared, key: Declared | None, inputs: str, vdim: int | None) -> Declared | None:
    """Declare the values, unless they are the keys."""
    return real(*key.shape[:-1], vdim or x.shape[-1]) if key and inputs == "separate" else None


def _batch_and_length(x: Declared, batch_first: bool) -> tuple[Sequence[int], int]:
    """Return the size of the batch, or nothing where there is none, and the length of the sequences."""
    return (x.shape[:-2], x.shape[-2]) if batch_first else (x.shape[1:-1], x.shape[0])


def _mask_shape(
    pick: Pick, x: Declared, key: Declared | None, num_heads: int, batch_first: bool, mask_broadcasts: bool
) -> list[int]:
    """Choose the shape of a mask: one for all the scores, or one for each head of each sequence."""
    (batch, rows), (_, columns) = (_batch_and_length(each, batch_first) for each in (x, key or x))
    if mask_broadcasts:
        ways = {"each": [*batch, num_heads, rows, columns], "keys": [*batch, 1, 1, columns]}
    else:
        ways = {"each": [int(np.prod(batch)) * num_heads, rows, columns]}
    return ways.get(pick("shared", *ways), [rows, columns])


def _boolean_mask(shape: Sequence[int], true_shows: bool) -> Declared:
    """Declare a mask that never hides the first key, since a row that hides all has no defined answer."""
    hidden = f"(U > 0.6) & (np.arange({shape[-1]}) > 0)"
    return tensor(f"~({hidden})" if true_shows else hidden, *shape, dtypes=["bool"])


def _mask(
    pick: Pick,
    x: Declared,
    key: Declared | None,
    is_causal: bool,
    num_heads: int,
    batch_first: bool,
    mask_broadcasts: bool,
    true_shows: bool,
) -> Declared | None:
    """Declare a boolean mask, unless the call has the causal one."""
    if is_causal:
        return None
    return _boolean_mask(_mask_shape(pick, x, key, num_heads, batch_first, mask_broadcasts), true_shows)


def _additive_mask(
    pick: Pick,
    x: Declared,
    key: Declared | None,
    is_causal: bool,
    attn_mask: Declared | None,
    num_heads: int,
    batch_first: bool,
    mask_broadcasts: bool,
) -> Declared | None:
    """Declare a mask that is added to the scores, unless the call has another."""
    if is_causal or attn_mask:
        return None
    return real(*_mask_shape(pick, x, key, num_heads, batch_first, mask_broadcasts))


def _causal_mask(x: Declared, is_causal: bool, batch_first: bool) -> Declared | None:
    """Declare the mask that `is_causal` promises, which is only a hint."""
    _, length = _batch_and_length(x, batch_first)
    return tensor("np.triu(U, 1) > 0", length, length, dtypes=["bool"]) if is_causal else None


def _padding_mask(x: Declared, key: Declared | None, attn_bias: Declared | None, batch_first: bool) -> Declared:
    """Declare a mask for each sequence's keys. It is additive where the other mask is, as the two must be alike."""
    batch, length = _batch_and_length(key or x, batch_first)
    return real(*batch, length) if attn_bias else _boolean_mask([*batch, length], true_shows=False)


def _is_causal(pick: Pick, inputs: str, add_bias_kv: bool, add_zero_attn: bool) -> bool:
    """Choose whether the mask is causal. Nothing defines that for keys that are not the queries."""
    return inputs == "self" and not (add_bias_kv or add_zero_attn) and pick(False, True)


Heads = Annotated[int, one_of(2, 1, 3)]
BatchFirst = Annotated[bool, lambda pick: pick(True, False)]  # usually true, which a fast path needs
Mask = Annotated[Array, _mask]
AdditiveMask = Annotated[Array, _additive_mask]
CausalMask = Annotated[Any, _causal_mask]
PaddingMask = Annotated[Array, _padding_mask]
OwnDropout = Annotated[float | None, lambda pick, drops: pick(None, 0.0, 1.0) if drops else None]


def score_bias(masks: Sequence[Array | None], padding: Array | None, heads: int, true_shows: bool) -> Any:
    """Return what the masks add to the scores, which have the axes batch, head, query and key."""
    given = [
        each.reshape((-1, heads, *each.shape[1:])) if each.ndim == 3 else each for each in masks if each is not None
    ]
    if padding is not None:
        given.append(padding[..., None, None, :])
    return sum(np.where(each == true_shows, 0, -np.inf) if each.dtype == bool else each for each in given)


def with_last_key(sequences: Array, vector: Array) -> Array:
    """Return a batch of sequences, each with this vector after its end."""
    return np.concatenate([sequences, np.broadcast_to(vector, (len(sequences), 1, len(vector)))], 1)


def by_heads(q: Array, k: Array, v: Array, heads: int, bias: Any, dropped: bool) -> tuple[Array, Array]:
    """Return the heads' results side by side, and each head's share for each key."""
    if not q.size:
        raise ValueError("attention needs a query and a feature")
    shape = q.shape
    q, k, v = (each.reshape((*each.shape[:2], heads, shape[-1] // heads)).swapaxes(1, 2) for each in (q, k, v))
    identity = np.broadcast_to(np.eye(k.shape[2]), (*k.shape[:3], k.shape[2]))
    shares = attended(q, k, identity, bias, None, dropped, False)
    return (shares @ v).swapaxes(1, 2).reshape(shape), shares


@specify.function(BUILDS, name="MultiheadAttention")
def attention_layer(
    x: Annotated[Array, _queries],
    width: LastSize,
    num_heads: Heads,
    inputs: Annotated[
        str, lambda pick, kdim, vdim: "separate" if kdim or vdim else pick("self", "memory", "separate")
    ] = "self",
    key: Annotated[Any, _keys] = None,
    value: Annotated[Any, _values] = None,
    attn_mask: Mask | None = None,
    attn_bias: AdditiveMask | None = None,
    causal_mask: CausalMask = None,
    key_padding_mask: PaddingMask | None = None,
    is_causal: Annotated[bool, _is_causal] = False,
    dropout: Dropout = 0.0,
    bias: bool = True,
    add_bias_kv: bool = False,
    add_zero_attn: bool = False,
    kdim: Annotated[int | None, one_of(5, 1)] = None,
    vdim: Annotated[int | None, one_of(7, 1)] = None,
    batch_first: BatchFirst = False,
    need_weights: bool = True,
    gives_weights: Annotated[bool, lambda pick, need_weights: need_weights and pick(False, True)] = False,
    average_attn_weights: Annotated[bool, lambda pick, gives_weights: not gives_weights or pick(True, False)] = True,
    training: bool = True,
    *,
    drops: bool = False,
    batch_optional: bool = False,
    mask_broadcasts: bool = False,
    true_shows: bool = False,
) -> Array | tuple[Array, Array]:
    """Return the result, and with `gives_weights` the attention weights. `inputs` says which operands are the same.

    With `batch_optional`, the operands may have no axis for the batch. With `mask_broadcasts`, a mask has an axis each
    for the batch and the heads, and not one for both. With `true_shows`, a mask is true where a key is seen.
    """
    key = x if key is None else key
    sources = {"q_proj_": x, "k_proj_": key, "v_proj_": key if value is None else value}
    q, k, v = (dense(batch_major(each, batch_first), name, width, bias) for name, each in sources.items())
    added = score_bias([attn_mask, attn_bias, causal_mask], key_padding_mask, num_heads, true_shows)
    extras = [(weights("bias_k", width), weights("bias_v", width))] if add_bias_kv else []
    extras += [(np.zeros(width), np.zeros(width))] if add_zero_attn else []
    for extra_key, extra_value in extras:
        k, v = with_last_key(k, extra_key), with_last_key(v, extra_value)
        if np.ndim(added):  # no mask hides such a key
            added = np.concatenate([added, np.zeros((*added.shape[:-1], 1))], -1)
    dropped = training and dropout == 1
    results, shares = by_heads(q, k, v, num_heads, added, dropped)
    result = as_given(dense(results, "out_proj.", width, bias), x.ndim, batch_first)
    if dropped or not gives_weights:  # no documentation says whether the weights are those before dropout
        return result
    shares = shares.mean(1) if average_attn_weights else shares
    return result, shares if x.ndim == 3 else shares[0]


@specify.function(BUILDS, name="TransformerEncoderLayer")
def encoder_layer(
    x: Annotated[Array, _encoded],
    width: LastSize,
    num_heads: Heads,
    dim_feedforward: Annotated[int, one_of(4, 1, 17)],
    attn_mask: Mask | None = None,
    attn_bias: AdditiveMask | None = None,
    causal_mask: CausalMask = None,
    key_padding_mask: PaddingMask | None = None,
    is_causal: bool = False,
    dropout: Dropout = 0.0,
    attn_dropout: OwnDropout = None,
    act_dropout: OwnDropout = None,
    activation: Annotated[str, lambda pick: pick("gelu", "relu")] = "relu",
    eps: Eps = 1e-5,
    batch_first: BatchFirst = False,
    norm_first: bool = False,
    bias: bool = True,
    training: bool = True,
    *,
    key: None = None,
    drops: bool = False,
    batch_optional: bool = False,
    mask_broadcasts: bool = False,
    true_shows: bool = False,
    norms_keep_bias: bool = False,
) -> Array:
    """With `norms_keep_bias`, the norms have a bias whatever `bias` is. The other settings are those of attention.

    It has no `key` but its queries, which is what the masks' domains need to know.
    """
    added = score_bias([attn_mask, attn_bias, causal_mask], key_padding_mask, num_heads, true_shows)
    rates = [dropout if each is None else each for each in (attn_dropout, act_dropout, dropout)]
    drops_shares, drops_hidden, drops_block = (training and rate == 1 for rate in rates)

    def attend(inputs: Array) -> Array:
        q, k, v = (dense(inputs, f"self_attn.{each}_proj_", width, bias) for each in "qkv")
        return dense(by_heads(q, k, v, num_heads, added, drops_shares)[0], "self_attn.out_proj.", width, bias)

    def feed_forward(inputs: Array) -> Array:
        hidden = dense(inputs, "linear1.", dim_feedforward, bias)
        hidden = gelu(hidden) if activation == "gelu" else np.maximum(hidden, 0)
        return dense(0 * hidden if drops_hidden else hidden, "linear2.", width, bias)

    def normalised(inputs: Array, name: str) -> Array:
        shift = weights(f"{name}.bias", width) if bias or norms_keep_bias else None
        return layer_norm(inputs, [width], weights(f"{name}.weight", width), shift, eps)

    stream = batch_major(x, batch_first)
    for block, norm in (attend, "norm1"), (feed_forward, "norm2"):
        update = block(normalised(stream, norm) if norm_first else stream)
        stream = stream if drops_block else stream + update
        stream = stream if norm_first else normalised(stream, norm)
    return as_given(stream, x.ndim, batch_first)
