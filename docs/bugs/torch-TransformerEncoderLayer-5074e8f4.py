# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# op = "TransformerEncoderLayer"
# workaround = "Leave out attn_bias."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""TransformerEncoderLayer/inference, when attn_bias is given: result holds nan, but should hold 0.343722 by its
NumPy reference.
"""

import numpy as np
import torch


def weights(name, *shape):
    """Return the values of the parameter or statistic with this name. bfloat16 holds them, and none is 0."""
    parts = [name.replace('in_proj', f'{each}_proj') for each in 'qkv'] if 'in_proj' in name else [name]
    count = int(np.prod(shape)) // len(parts)
    steps = [np.random.RandomState(list(each.encode())).randint(128, size=count) for each in parts]
    values = (np.concatenate(steps).reshape(shape) - 63.5) / 128
    return abs(values) + 0.5 if name.endswith('running_var') else values


def filled(module, salt=""):
    for name, each in module.state_dict().items():
        if each.is_floating_point():
            each.copy_(torch.tensor(weights(salt + name, *each.shape)))
    return module


def score_bias(masks, padding, heads, true_shows):
    """Return what the masks add to the scores, which have the axes batch, head, query and key."""
    given = [each.reshape((-1, heads, *each.shape[1:])) if each.ndim == 3 else each for each in masks if each is not None]
    if padding is not None:
        given.append(padding[..., None, None, :])
    return sum(np.where(each == true_shows, 0, -np.inf) if each.dtype == bool else each for each in given)


def batch_major(x, batch_first):
    """Return sequences with the axes batch, time and feature."""
    if x.ndim == 2:
        return x[None]
    return x if batch_first else x.swapaxes(0, 1)


def as_given(sequences, ndim, batch_first):
    """Return sequences with their axes as `batch_major` found them, in an operand that has `ndim`."""
    return sequences[0] if ndim == 2 else batch_major(sequences, batch_first)


def projected(x, weight, bias):
    """Return the product of each row of `x` with each row of `weight`, plus any bias."""
    return x @ weight.T if bias is None else x @ weight.T + bias


def weights(name, *shape):
    """Return the values of the parameter or statistic with this name. bfloat16 holds them, and none is 0."""
    parts = [name.replace('in_proj', f'{each}_proj') for each in 'qkv'] if 'in_proj' in name else [name]
    count = int(np.prod(shape)) // len(parts)
    steps = [np.random.RandomState(list(each.encode())).randint(128, size=count) for each in parts]
    values = (np.concatenate(steps).reshape(shape) - 63.5) / 128
    return abs(values) + 0.5 if name.endswith('running_var') else values


def dense(x, prefix, size, bias):
    """Return the `size` features that a linear layer gives. `prefix` begins the names of its parameters."""
    return projected(x, weights(f'{prefix}weight', size, x.shape[-1]), weights(f'{prefix}bias', size) if bias else None)


def affine(x, weight, bias=None):
    """Return `x * weight + bias`, leaving out whichever is None."""
    scaled = x if weight is None else x * weight
    return scaled if bias is None else scaled + bias


def standardised(x, axes, eps):
    """Return `x` with a mean of 0 and a variance of nearly 1 over these axes."""
    if not x.size:
        return x + 0
    centred = x - x.mean(tuple(axes), keepdims=True)
    result = centred / np.sqrt((np.abs(centred) ** 2).mean(tuple(axes), keepdims=True) + eps)
    return result


def layer_norm(x, normalized_shape, weight=None, bias=None, eps=1e-05):
    return affine(standardised(x, range(-len(normalized_shape), 0), eps), weight, bias)


def gelu(x, approximate='none'):
    import math
    if approximate == 'tanh':
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x ** 3)))
    return x / 2 * np.vectorize(math.erfc, otypes=[float])(-x / math.sqrt(2))


def attended(q, k, v, bias, scale, dropped, heads_last):
    """Return the values averaged by the softmax of the scores plus `bias`. With `dropped`, every weight is zero."""
    if heads_last:
        q, k, v = (each.swapaxes(-2, -3) for each in (q, k, v))
    if 0 in k.shape[-3:]:
        raise ValueError('attention needs a head, a key and a feature')
    k, v = (np.repeat(each, q.shape[-3] // each.shape[-3], -3) for each in (k, v))
    scores = q @ k.swapaxes(-1, -2) * (q.shape[-1] ** (-0.5) if scale is None else scale) + bias
    greatest = scores.max(-1, keepdims=True)
    weights = np.exp(scores - greatest)
    result = (0 * weights if dropped else weights / weights.sum(-1, keepdims=True)) @ v
    return result.swapaxes(-2, -3) if heads_last else result


def by_heads(q, k, v, heads, bias, dropped):
    """Return the heads' results side by side, and each head's share for each key."""
    if not q.size:
        raise ValueError('attention needs a query and a feature')
    shape = q.shape
    q, k, v = (each.reshape((*each.shape[:2], heads, shape[-1] // heads)).swapaxes(1, 2) for each in (q, k, v))
    identity = np.broadcast_to(np.eye(k.shape[2]), (*k.shape[:3], k.shape[2]))
    shares = attended(q, k, identity, bias, None, dropped, False)
    return ((shares @ v).swapaxes(1, 2).reshape(shape), shares)


def reference(x, width, num_heads, dim_feedforward, attn_mask=None, attn_bias=None, causal_mask=None, key_padding_mask=None, is_causal=False, dropout=0.0, attn_dropout=None, act_dropout=None, activation='relu', eps=1e-05, batch_first=False, norm_first=False, bias=True, training=True, *, key=None, drops=False, batch_optional=False, mask_broadcasts=False, true_shows=False, norms_keep_bias=False):
    """With `norms_keep_bias`, the norms have a bias whatever `bias` is. The other settings are those of attention.

    It has no `key` but its queries, which is what the masks' domains need to know.
    """
    added = score_bias([attn_mask, attn_bias, causal_mask], key_padding_mask, num_heads, true_shows)
    rates = [dropout if each is None else each for each in (attn_dropout, act_dropout, dropout)]
    drops_shares, drops_hidden, drops_block = (training and rate == 1 for rate in rates)

    def attend(inputs):
        q, k, v = (dense(inputs, f'self_attn.{each}_proj_', width, bias) for each in 'qkv')
        return dense(by_heads(q, k, v, num_heads, added, drops_shares)[0], 'self_attn.out_proj.', width, bias)

    def feed_forward(inputs):
        hidden = dense(inputs, 'linear1.', dim_feedforward, bias)
        hidden = gelu(hidden) if activation == 'gelu' else np.maximum(hidden, 0)
        return dense(0 * hidden if drops_hidden else hidden, 'linear2.', width, bias)

    def normalised(inputs, name):
        shift = weights(f'{name}.bias', width) if bias or norms_keep_bias else None
        return layer_norm(inputs, [width], weights(f'{name}.weight', width), shift, eps)
    stream = batch_major(x, batch_first)
    for block, norm in ((attend, 'norm1'), (feed_forward, 'norm2')):
        update = block(normalised(stream, norm) if norm_first else stream)
        stream = stream if drops_block else stream + update
        stream = stream if norm_first else normalised(stream, norm)
    return as_given(stream, x.ndim, batch_first)


def trigger(device):
    x = torch.tensor([[[-3.75, 1.75]]])
    attn_bias = torch.tensor([[0.625]])
    width = 2
    num_heads = 2
    dim_feedforward = 4
    activation = "gelu"
    batch_first = True
    training = False
    attn_mask = None
    causal_mask = None
    is_causal = False
    dropout = 0.0
    module = filled(torch.nn.TransformerEncoderLayer(width, num_heads, dim_feedforward, dropout=dropout, activation=activation, batch_first=batch_first)).to(device, x.dtype).train(training)
    result = torch.no_grad()(lambda: module(x, src_mask=causal_mask if is_causal else attn_mask if attn_bias is None else attn_bias))()
    np.testing.assert_allclose(result.tolist(), [[[0.34372178, 0.9218076]]], rtol=8.3e-06, atol=2.7e-06)  # by its NumPy reference


def control(device):
    x = torch.tensor([[[-3.75, 1.75]]])
    width = 2
    num_heads = 2
    dim_feedforward = 4
    activation = "gelu"
    batch_first = True
    training = False
    attn_mask = None
    attn_bias = None
    causal_mask = None
    is_causal = False
    dropout = 0.0
    module = filled(torch.nn.TransformerEncoderLayer(width, num_heads, dim_feedforward, dropout=dropout, activation=activation, batch_first=batch_first)).to(device, x.dtype).train(training)
    result = torch.no_grad()(lambda: module(x, src_mask=causal_mask if is_causal else attn_mask if attn_bias is None else attn_bias))()
    np.testing.assert_allclose(result.tolist(), [[[0.34372178, 0.9218076]]], rtol=8.3e-06, atol=7.6e-06)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
