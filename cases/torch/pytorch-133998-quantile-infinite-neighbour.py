# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/133998"
# op = "quantile"
# cause = { stage = "forward", nonfinite = true, parameter = "q" }
# workaround = "Pass interpolation=\"higher\" where the data may hold +inf."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the quantile is nan"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""Between a number and infinity, quantile gives infinity in the first half of the gap, but NaN in the second."""

import math
import sys

import torch


def interpolate(q, device):
    if not hasattr(torch, "quantile"):
        sys.exit(77)
    got = torch.quantile(torch.tensor([3.0, math.inf], device=device), q).item()
    assert got == math.inf, f"the quantile is {got}, but should be inf"


def trigger(device):
    interpolate(0.75, device)


def control(device):
    interpolate(0.25, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
