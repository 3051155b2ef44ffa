# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""diagonal_scatter, when x is overlapping: result holds -0.875, but should hold -1.75 as with contiguous operands."""

import numpy as np
import torch


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(x):
    y = torch.tensor([0.625, -0.875], dtype=torch.float32)
    result = torch.diagonal_scatter(x, y)
    return to_numpy(result)


def trigger(device):
    x = torch.tensor([-3.75, 2.75, -1.75, 3.75, 99.0, 99.0, 99.0, 99.0], dtype=torch.float32).as_strided((2, 3), (1, 1))
    got = compute(x)
    x = torch.tensor([[-3.75, 2.75, -1.75], [2.75, -1.75, 3.75]], dtype=torch.float32)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


def control(device):
    x = torch.tensor([[-3.75, 1.75, 1.25], [2.75, -1.75, 3.75]], dtype=torch.float32)
    got = compute(x)
    x = torch.tensor([[-3.75, 1.75, 1.25], [2.75, -1.75, 3.75]], dtype=torch.float32)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
