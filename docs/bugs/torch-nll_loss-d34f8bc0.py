# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["grad_input must be contiguous"] }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""nll_loss, when x is transposed: backward raises RuntimeError: grad_input must be contiguous."""

import torch
import torch.nn.functional as F


def compute(x):
    y = torch.tensor([[[0, 0], [0, 0]]], dtype=torch.int64)
    reduction = "mean"
    gradient = torch.tensor(-0.375, dtype=torch.float32)
    x.requires_grad_()
    result = F.nll_loss(x, y, reduction=reduction)
    result.backward(gradient)
    print(x.grad)


def trigger(device):
    x = torch.tensor([-3.75, 1.25, 1.75, 2.75, 99.0, 99.0], dtype=torch.float32).as_strided((1, 1, 2, 2), (4, 4, 1, 2))
    compute(x)


def control(device):
    x = torch.tensor([[[[-3.75, 1.75], [1.25, 2.75]]]], dtype=torch.float32)
    compute(x)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
