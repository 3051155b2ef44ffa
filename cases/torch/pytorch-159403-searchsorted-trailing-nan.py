# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/159403"
# op = "searchsorted"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Cut the NaNs off the end of the sorted sequence."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the place of 25 is 4"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""searchsorted takes the NaNs that sort puts last for small values, and places an ordinary number after them."""

import math
import sys

import torch


def place(filler, device):
    if not hasattr(torch, "searchsorted"):
        sys.exit(77)
    ordered = torch.tensor([filler, 30.0, filler, 20.0], device=device).sort().values
    got = torch.searchsorted(ordered, torch.tensor([25.0], device=device)).item()
    assert got == 1, f"the place of 25 is {got}, but should be 1, between 20 and 30"


def trigger(device):
    place(math.nan, device)


def control(device):
    place(math.inf, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
