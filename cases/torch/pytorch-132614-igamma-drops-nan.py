# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/132614"
# op = "igamma"
# cause = { stage = "forward", nonfinite = true, zeros = true }
# workaround = "Set the result to NaN wherever an operand is NaN."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the result is 0\\.0"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""igamma tests for a limit of 0 before it looks at the shape parameter, so a NaN there turns into 0."""

import math
import sys

import torch


def integrate(limit, device):
    if not hasattr(torch, "igamma"):
        sys.exit(77)
    got = torch.igamma(torch.tensor([math.nan], device=device), torch.tensor([limit], device=device)).item()
    assert math.isnan(got), f"the result is {got}, but should be NaN"


def trigger(device):
    integrate(0.0, device)


def control(device):
    integrate(2.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
