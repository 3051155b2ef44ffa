# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# op = "sinc"
# workaround = "Cast x to float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""sinc, when x holds tiny values: x.grad holds -0, but should hold 1.02948e-05 as in a wider dtype (off by 100%)."""

import numpy as np
import torch


def trigger(device):
    x = torch.tensor(3.5762787e-06)
    x.requires_grad_()
    result = torch.sinc(x)
    gradient = torch.tensor(-0.875)
    result.backward(gradient)
    np.testing.assert_allclose(x.grad.tolist(), 1.0294819e-05, rtol=8e-06, atol=1.8e-06)  # as in a wider dtype


def control(device):
    x = torch.tensor(3.5762786865234375e-06, dtype=torch.float64)
    x.requires_grad_()
    result = torch.sinc(x)
    gradient = torch.tensor(-0.875, dtype=torch.float64)
    result.backward(gradient)
    np.testing.assert_allclose(x.grad.tolist(), 1.0294819e-05, rtol=8e-06, atol=1.8e-06)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
