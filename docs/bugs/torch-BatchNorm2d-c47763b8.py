# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# op = "BatchNorm2d"
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""BatchNorm2d, when x is reversed: x.grad holds -0.0478992, but should hold 0.0626374 as with contiguous operands
(off by 180%).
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
    x_base = torch.tensor([[[[-3.75], [2.75]]], [[[1.75], [-1.75]]], [[[1.25], [3.75]]]])
    x = x_base.permute(3, 2, 1, 0)
    x.requires_grad_()
    width = 2
    training = True
    module = filled(torch.nn.BatchNorm2d(width)).to(device, x.dtype).train(training)
    result = module(x)
    gradient = torch.tensor([[[[-0.375, -3.875, 2.625]], [[3.125, -2.375, 2.125]]]])
    result.backward(gradient)
    np.testing.assert_allclose(x.grad.tolist(), [[[[0.006263724, 0.0626374, -0.06890114]], [[-0.18311457, 0.033294488, 0.14982]]]], rtol=8.6e-06, atol=1.4e-05)  # as with contiguous operands


def control(device):
    x = torch.tensor([[[[-3.75, 1.75, 1.25]], [[2.75, -1.75, 3.75]]]])
    x.requires_grad_()
    width = 2
    training = True
    module = filled(torch.nn.BatchNorm2d(width)).to(device, x.dtype).train(training)
    result = module(x)
    gradient = torch.tensor([[[[-0.375, -3.875, 2.625]], [[3.125, -2.375, 2.125]]]])
    result.backward(gradient)
    np.testing.assert_allclose(x.grad.tolist(), [[[[0.006263724, 0.0626374, -0.06890114]], [[-0.18311457, 0.033294488, 0.14982]]]], rtol=8.6e-06, atol=1.4e-05)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
