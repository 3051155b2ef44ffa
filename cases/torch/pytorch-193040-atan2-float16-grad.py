# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/193040"
# op = "atan2"
# cause = { stage = "backward", dtype = "float16", scale = true }
# workaround = "Call atan2 in float32, and cast the result."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is inf"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# ///
"""Near the origin, the float16 gradient of atan2 is infinite, as it forms 1 / (x*x + y*y) before it multiplies by x."""

import sys

import torch


def differentiate(dtype, device):
    y = torch.tensor([2.0**-9], dtype=dtype, device=device, requires_grad=True)
    try:
        angle = torch.atan2(y, y.detach().clone())
    except RuntimeError:  # no float16 kernel
        sys.exit(77)
    angle.backward()
    got = y.grad.item()
    assert abs(got - 256) < 1, f"the gradient is {got}, but should be 256"


def trigger(device):
    differentiate(torch.float16, device)


def control(device):
    differentiate(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
