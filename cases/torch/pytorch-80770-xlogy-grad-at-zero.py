# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/80770"
# op = "xlogy"
# cause = { stage = "backward", zeros = true }
# workaround = "Write x * torch.log(y) where y is positive."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is 0"] }
# observed.cpu = { reproduced = ["1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""The gradient of xlogy with respect to x is zero at x = 0, although the function is linear in x."""

import math
import sys

import torch


def differentiate(at, device):
    if not hasattr(torch, "xlogy"):
        sys.exit(77)
    x = torch.tensor(at, device=device, requires_grad=True)
    torch.xlogy(x, torch.tensor(5.0, device=device)).backward()
    got = x.grad.item()
    assert abs(got - math.log(5)) < 1e-5, f"the gradient is {got}, but should be log(5)"


def trigger(device):
    differentiate(0.0, device)


def control(device):
    differentiate(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
