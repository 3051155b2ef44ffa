# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/89757"
# op = "pow"
# cause = { stage = "backward", zeros = true }
# workaround = "Give the exponent as a Python number."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the third derivative is nan"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""At zero, a power with a whole exponent in a tensor has NaN for a higher derivative that should vanish."""

import torch


def derive(exponent, device):
    x = torch.zeros(1, device=device, requires_grad=True)
    y = x.pow(exponent) + x.exp()  # every derivative of the second term is 1
    for _ in range(3):
        (y,) = torch.autograd.grad(y, x, create_graph=True)
    assert y.item() == 1, f"the third derivative is {y.item()}, but should be 1"


def trigger(device):
    derive(torch.ones(1, device=device), device)


def control(device):
    derive(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
