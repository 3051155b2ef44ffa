# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of the incoming gradient."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""instance_norm, when gradient is channels_last: bias.grad holds 2.25, but should hold -4.25 as with contiguous
operands.
"""

import numpy as np
import torch
import torch.nn.functional as F


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(gradient):
    x = torch.tensor([[[[-3.75, 1.75]], [[1.25, 2.75]]]], dtype=torch.float32)
    weight = torch.tensor([0.625, -0.875], dtype=torch.float32)
    bias = torch.tensor([-2.625, -3.125], dtype=torch.float32)
    bias.requires_grad_()
    result = F.instance_norm(x, None, None, weight, bias)
    result.backward(gradient)
    return to_numpy(bias.grad)


def trigger(device):
    gradient = torch.tensor([-0.375, 2.625, -3.875, 3.125, 99.0, 99.0], dtype=torch.float32).as_strided((1, 2, 1, 2), (4, 1, 4, 2))
    got = compute(gradient)
    gradient = torch.tensor([[[[-0.375, -3.875]], [[2.625, 3.125]]]], dtype=torch.float32)
    want = compute(gradient)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00587)


def control(device):
    gradient = torch.tensor([[[[-0.375, -3.875]], [[2.625, 3.125]]]], dtype=torch.float32)
    got = compute(gradient)
    gradient = torch.tensor([[[[-0.375, -3.875]], [[2.625, 3.125]]]], dtype=torch.float32)
    want = compute(gradient)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
