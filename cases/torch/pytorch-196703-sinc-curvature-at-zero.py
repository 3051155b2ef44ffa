# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/196703"
# op = "sinc"
# workaround = "Near 0, use the series 1 - (math.pi * x) ** 2 / 6 instead."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the second derivative is nan"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""The second derivative of sinc is NaN at 0, where the function is smooth."""

import math
import sys

import torch


def differentiate_twice(point, device):
    if not hasattr(torch, "sinc"):
        sys.exit(77)
    x = torch.tensor(point, dtype=torch.float64, device=device, requires_grad=True)
    (slope,) = torch.autograd.grad(torch.sinc(x), x, create_graph=True)
    got = torch.autograd.grad(slope, x)[0].item()
    assert abs(got + math.pi**2 / 3) < 1e-3, f"the second derivative is {got}, but should be about -3.29"


def trigger(device):
    differentiate_twice(0.0, device)


def control(device):
    differentiate_twice(0.001, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
