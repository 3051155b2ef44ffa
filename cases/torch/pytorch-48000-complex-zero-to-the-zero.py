# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/48000"
# op = "pow"
# cause = { stage = "forward", dtype = "complex", zeros = true }
# workaround = "Pass the exponent as a Python number."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the power is \\(nan"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""A complex 0 to the power of a tensor that holds 0 is NaN, although it is 1 for real tensors and for the number 0."""

import sys

import torch


def power(dtype, device):
    try:
        base = torch.zeros(1, dtype=dtype, device=device)
    except RuntimeError:  # no complex tensors
        sys.exit(77)
    got = torch.pow(base, torch.zeros_like(base)).item()
    assert got == 1, f"the power is {got}, but should be 1"


def trigger(device):
    power(torch.complex64, device)


def control(device):
    power(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
