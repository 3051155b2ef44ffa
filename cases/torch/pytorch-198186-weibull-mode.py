# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/198186"
# op = "Weibull"
# workaround = "Take the mode to be 0 where the concentration is below 1."
# symptom = { outcome = "wrong-result", patterns = ["the mode is 81"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""Weibull.mode uses a formula that holds only for a concentration of 1 or more, and below that can give any number."""

import math
import sys

import torch
from torch import distributions


def peak(concentration, device):
    if not hasattr(distributions.Weibull, "mode"):
        sys.exit(77)
    got = distributions.Weibull(torch.ones((), device=device), torch.tensor(concentration, device=device)).mode.item()
    # Up to a concentration of 1 the density only falls. NaN is how the library says that there is no mode.
    assert got == 0 or math.isnan(got), f"the mode is {got}, but should be 0 or NaN"


def trigger(device):
    peak(0.25, device)


def control(device):
    peak(1.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
