# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""matrix_exp, when the dtype is bfloat16: result holds inf, but should hold 1.3705 as in a wider dtype."""

import numpy as np
import torch


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(x):
    result = torch.linalg.matrix_exp(x)
    return to_numpy(result)


def trigger(device):
    x = torch.tensor([[0.03125, 0.71875], [0.65625, 0.84375]], dtype=torch.bfloat16)
    got = compute(x)
    x = torch.tensor([[0.03125, 0.71875], [0.65625, 0.84375]], dtype=torch.float64)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.1, atol=0.494)


def control(device):
    x = torch.tensor([[0.03125, 0.71875], [0.65625, 0.84375]], dtype=torch.float32)
    got = compute(x)
    x = torch.tensor([[0.03125, 0.71875], [0.65625, 0.84375]], dtype=torch.float64)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00277)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
