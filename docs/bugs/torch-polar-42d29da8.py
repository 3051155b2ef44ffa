# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# op = "polar"
# workaround = "Keep zeros and whole numbers out of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""polar, when x holds zeros and whole numbers: x.grad holds -0, but should hold -1.86646 by finite differences (off
by 100%).
"""

import numpy as np
import torch


def trigger(device):
    x = torch.tensor(0.0, dtype=torch.float64)
    x.requires_grad_()
    y = torch.tensor(2.3125, dtype=torch.float64)
    result = torch.polar(x, y)
    gradient = torch.tensor(-0.375-2.875j, dtype=torch.complex128)
    result.backward(gradient)
    np.testing.assert_allclose(np.ravel(x.grad.tolist())[0], -1.8664619332539223, rtol=0, atol=2e-05)  # by finite differences


def control(device):
    x = torch.tensor(0.125, dtype=torch.float64)
    x.requires_grad_()
    y = torch.tensor(2.3125, dtype=torch.float64)
    result = torch.polar(x, y)
    gradient = torch.tensor(-0.375-2.875j, dtype=torch.complex128)
    result.backward(gradient)
    np.testing.assert_allclose(x.grad.tolist(), -1.866462, rtol=1.1e-05, atol=2e-05)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
