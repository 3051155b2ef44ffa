# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/173912"
# op = "Kumaraswamy"
# workaround = "Compute ((a - 1) / (a * b - 1)) ** (1 / a) from a = concentration1 and b = concentration0."
# symptom = { outcome = "wrong-result", patterns = ["the mode is nan"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""Kumaraswamy.mode has the wrong formula, which takes the logarithm of a negative number and gives NaN."""

import sys

import torch
from torch import distributions


def peak(family, device):
    if not hasattr(distributions.Distribution, "mode"):
        sys.exit(77)
    # With a first concentration of 1, both families have the density 3 * (1 - x) ** 2.
    first, second = torch.tensor([1.0], device=device), torch.tensor([3.0], device=device)
    got = getattr(distributions, family)(first, second).mode.item()
    assert got == 0, f"the mode is {got}, but should be 0"


def trigger(device):
    peak("Kumaraswamy", device)


def control(device):
    peak("Beta", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
