# /// script
# dependencies = ["k2", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of the incoming gradient."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.23.4"] }
# ///
"""swoosh_l, when gradient is unit-zero: x.grad holds -0.0542426, but should hold 0.439706 as with contiguous
operands.
"""

import k2
import numpy as np
import torch


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(gradient):
    x = torch.tensor([[[-3.75]], [[1.75]], [[1.25]], [[2.75]]], dtype=torch.float32)
    x.requires_grad_()
    result = k2.swoosh_l(x)
    result.backward(gradient)
    return to_numpy(x.grad)


def trigger(device):
    gradient = torch.tensor([-0.375, -3.875, 2.625, 3.125, 99.0, 99.0], dtype=torch.float32).as_strided((4, 1, 1), (1, 0, 0))
    got = compute(gradient)
    gradient = torch.tensor([[[-0.375]], [[-3.875]], [[2.625]], [[3.125]]], dtype=torch.float32)
    want = compute(gradient)
    np.testing.assert_allclose(got, want, rtol=0.05, atol=0.444)


def control(device):
    gradient = torch.tensor([[[-0.375]], [[-3.875]], [[2.625]], [[3.125]]], dtype=torch.float32)
    got = compute(gradient)
    gradient = torch.tensor([[[-0.375]], [[-3.875]], [[2.625]], [[3.125]]], dtype=torch.float32)
    want = compute(gradient)
    np.testing.assert_allclose(got, want, rtol=0.05, atol=0.05)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
