# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""median, when x is expanded: result[0] holds 99, but should hold 1.25 as with contiguous operands."""

import numpy as np
import torch


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(x):
    dim = -1
    keepdim = False
    result = torch.median(x, dim, keepdim=keepdim)
    return to_numpy(result[0])


def trigger(device):
    x = torch.tensor([1.25, 99.0, 99.0, 99.0, 99.0], dtype=torch.float32).as_strided((3,), (0,))
    got = compute(x)
    x = torch.tensor([1.25, 1.25, 1.25], dtype=torch.float32)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


def control(device):
    x = torch.tensor([-3.75, 1.75, 1.25], dtype=torch.float32)
    got = compute(x)
    x = torch.tensor([-3.75, 1.75, 1.25], dtype=torch.float32)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
