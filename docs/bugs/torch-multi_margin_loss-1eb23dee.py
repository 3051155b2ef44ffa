# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""multi_margin_loss, when x has shape (0, 1), y has shape (0,): result holds -1.16065e+21, but should hold
6.90813e-310 as in a wider dtype.
"""

import numpy as np
import torch
import torch.nn.functional as F


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(x, y):
    reduction = "mean"
    result = F.multi_margin_loss(x, y, reduction=reduction)
    return to_numpy(result)


def trigger(device):
    x = torch.zeros((0, 1), dtype=torch.float32)
    y = torch.zeros((0,), dtype=torch.int64)
    got = compute(x, y)
    x = torch.zeros((0, 1), dtype=torch.float64)
    y = torch.zeros((0,), dtype=torch.int64)
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


def control(device):
    x = torch.tensor([[-3.75], [1.75], [1.25]], dtype=torch.float32)
    y = torch.tensor([0, 0, 0], dtype=torch.int64)
    got = compute(x, y)
    x = torch.tensor([[-3.75], [1.75], [1.25]], dtype=torch.float64)
    y = torch.tensor([0, 0, 0], dtype=torch.int64)
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
