# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/188375"
# op = "layer_norm"
# cause = { stage = "backward", scale = true }
# workaround = "Subtract each row's mean before the call."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient of the weight is"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""The CPU's weight gradient of layer_norm scales before it subtracts the mean, so a large constant row does not give 0."""

import torch
import torch.nn.functional as F


def backward(level, device):
    weight = torch.ones(1, device=device, requires_grad=True)
    rows = torch.full((4, 1), level, device=device)  # each is its own mean, so the output is 0 for any weight
    F.layer_norm(rows, (1,), weight).sum().backward()
    got = weight.grad.item()
    assert abs(got) < 0.01, f"the gradient of the weight is {got}, but should be 0"


def trigger(device):
    backward(3e6, device)


def control(device):
    backward(3.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
