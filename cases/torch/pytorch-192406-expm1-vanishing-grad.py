# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/192406"
# op = "expm1"
# cause = { stage = "backward", scale = true }
# workaround = "Use torch.exp(x) - 1 where x is far below 0."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is 0\\.0,"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""The gradient of expm1 is formed as its result plus 1, which cancels to 0 while exp(x) is still an ordinary number."""

import math

import torch


def differentiate(point, device):
    x = torch.tensor([point], device=device, requires_grad=True)
    torch.expm1(x).backward()
    got, want = x.grad.item(), math.exp(point)
    assert abs(got / want - 1) < 0.01, f"the gradient is {got}, but should be {want:.3g}"


def trigger(device):
    differentiate(-18.0, device)


def control(device):
    differentiate(-2.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
