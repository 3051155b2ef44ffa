# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# op = "cosine_similarity"
# workaround = "Leave out eps."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""cosine_similarity, when eps is 5.0: y.grad holds 0.0492187, but should hold 0.05625 by finite differences (off by
12%).
"""

import numpy as np
import torch
import torch.nn.functional as F


def trigger(device):
    x = torch.tensor([[-3.75]], dtype=torch.float64)
    y = torch.tensor([0.625], dtype=torch.float64)
    y.requires_grad_()
    dim = -1
    eps = 5.0
    result = F.cosine_similarity(x, y, dim=dim, eps=eps)
    gradient = torch.tensor([-0.375], dtype=torch.float64)
    result.backward(gradient)
    np.testing.assert_allclose(y.grad.tolist()[0], 0.056249999999999994, rtol=0, atol=5.9e-07)  # by finite differences


def control(device):
    x = torch.tensor([[-3.75]], dtype=torch.float64)
    y = torch.tensor([0.625], dtype=torch.float64)
    y.requires_grad_()
    dim = -1
    result = F.cosine_similarity(x, y, dim=dim)
    gradient = torch.tensor([-0.375], dtype=torch.float64)
    result.backward(gradient)
    np.testing.assert_allclose(y.grad.tolist(), [-1.110223e-16], rtol=1.1e-05, atol=1.2e-21)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
