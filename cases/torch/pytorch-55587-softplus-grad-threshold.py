# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/55587"
# op = "softplus"
# cause = { stage = "backward", parameter = "threshold" }
# workaround = "Keep the default threshold, where both slopes are 1 to within rounding."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is 1"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1"], ok = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""The backward of softplus compares the output with the threshold, not the input, so just below it the slope is 1."""

import torch
import torch.nn.functional as F


def differentiate(threshold, device):
    x = torch.zeros(1, device=device, requires_grad=True)
    F.softplus(x, threshold=threshold).backward()
    got = x.grad.item()
    assert abs(got - 0.5) < 1e-6, f"the gradient is {got}, but should be 0.5"


def trigger(device):
    differentiate(0.5, device)


def control(device):
    differentiate(20, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
