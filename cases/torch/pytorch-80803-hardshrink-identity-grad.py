# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/80803"
# op = "hardshrink"
# cause = { stage = "backward", zeros = true, parameter = "lambd" }
# workaround = "Skip the call where lambd is 0."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is 0\\.0"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""With a threshold of 0, hardshrink is the identity, but its gradient at 0 is 0."""

import torch


def differentiate(point, device):
    x = torch.tensor([point], device=device, requires_grad=True)
    x.hardshrink(0.0).backward()
    got = x.grad.item()
    assert got == 1, f"the gradient is {got}, but should be 1"


def trigger(device):
    differentiate(0.0, device)


def control(device):
    differentiate(0.25, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
