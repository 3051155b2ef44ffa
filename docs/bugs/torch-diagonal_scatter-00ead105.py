# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of the incoming gradient."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""diagonal_scatter, when gradient is overlapping: x.grad holds 0, but should hold -2.375 as with contiguous
operands.
"""

import numpy as np
import torch


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(gradient):
    x = torch.tensor([[-3.75, 1.75, 1.25], [2.75, -1.75, 3.75]], dtype=torch.float32)
    y = torch.tensor([0.625, -0.875], dtype=torch.float32)
    x.requires_grad_()
    result = torch.diagonal_scatter(x, y)
    result.backward(gradient)
    return to_numpy(x.grad)


def trigger(device):
    gradient = torch.tensor([-0.375, 3.125, -2.375, 2.125, 99.0, 99.0, 99.0, 99.0], dtype=torch.float32).as_strided((2, 3), (1, 1))
    got = compute(gradient)
    gradient = torch.tensor([[-0.375, 3.125, -2.375], [3.125, -2.375, 2.125]], dtype=torch.float32)
    want = compute(gradient)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00405)


def control(device):
    gradient = torch.tensor([[-0.375, -3.875, 2.625], [3.125, -2.375, 2.125]], dtype=torch.float32)
    got = compute(gradient)
    gradient = torch.tensor([[-0.375, -3.875, 2.625], [3.125, -2.375, 2.125]], dtype=torch.float32)
    want = compute(gradient)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
