# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/59998"
# op = "Adam"
# workaround = "Optimise the parameter's view_as_real."
# symptom = { outcome = "wrong-result", patterns = ["the step is"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""Adam scales a complex parameter's step by its modulus, and so does not treat its two parts as two numbers."""

import sys

import torch


def step(slope, device):
    if not hasattr(torch, "view_as_real"):
        sys.exit(77)
    weight = torch.zeros(1, dtype=torch.complex64, device=device, requires_grad=True)
    weight.grad = torch.tensor([slope], device=device)
    torch.optim.Adam([weight], lr=1.0).step()
    moved, right = -weight.item(), complex(slope.real > 0, slope.imag > 0)
    assert abs(moved - right) < 1e-3, f"the step is {moved}, but should be {right}"


def trigger(device):
    step(3 + 4j, device)


def control(device):
    step(3 + 0j, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
