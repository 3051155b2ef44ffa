# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""pdist, when x has shape (0, 1): backward is killed by SIGSEGV."""

import torch
import torch.nn.functional as F


def compute(x, gradient):
    p = 2.0
    x.requires_grad_()
    result = F.pdist(x, p)
    result.backward(gradient)
    print(x.grad)


def trigger(device):
    x = torch.zeros((0, 1), dtype=torch.float32)
    gradient = torch.zeros((0,), dtype=torch.float32)
    compute(x, gradient)


def control(device):
    x = torch.tensor([[-3.75], [1.75], [1.25]], dtype=torch.float32)
    gradient = torch.tensor([-0.375, -3.875, 2.625], dtype=torch.float32)
    compute(x, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
