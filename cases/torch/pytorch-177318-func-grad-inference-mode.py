# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/177318"
# op = "grad"
# workaround = "Call it under no_grad instead."
# symptom = { outcome = "wrong-result", patterns = ["the derivative is 0.0"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""Under inference_mode, torch.func.grad returns zeros, where under no_grad it gives the derivative."""

import sys

import torch


def derive(mode, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    x = torch.tensor(3.0, device=device)
    with getattr(torch, mode)():
        got = torch.func.grad(torch.square)(x).item()
    assert got == 6, f"the derivative is {got}, but should be 6"


def trigger(device):
    derive("inference_mode", device)


def control(device):
    derive("no_grad", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
