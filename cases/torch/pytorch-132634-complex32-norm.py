# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/132634"
# op = "norm"
# workaround = "Cast to complex64 first."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["is 5.0, but should be 13"] }
# observed.cpu = { reproduced = ["2.4.1"], ok = ["2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# ///
"""The norm of a complex32 tensor leaves out the imaginary parts."""

import sys

import torch


def measure(dtype, device):
    try:
        torch.ones(2, dtype=torch.complex64).to(torch.complex32).norm()
    except (RuntimeError, AttributeError):  # no norm for complex32
        sys.exit(77)
    got = torch.tensor([5, 12j], device=device).to(dtype).norm().item()
    assert abs(got - 13) < 0.1, f"the norm of [5, 12j] is {got}, but should be 13"


def trigger(device):
    measure(torch.complex32, device)


def control(device):
    measure(torch.complex64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
