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
