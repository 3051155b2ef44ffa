# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/81138"
# op = "hardshrink"
# cause = { stage = "forward", nonfinite = true, long = true }
# workaround = "Write x.masked_fill(x.abs() <= lambd, 0)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the count of NaNs is"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""The CPU's vector loop for hardshrink turns NaN into zero, while its scalar tail keeps it."""

import math

import torch
import torch.nn.functional as F


def shrink(length, device):
    got = torch.isnan(F.hardshrink(torch.full((length,), math.nan, device=device))).sum().item()
    assert got == length, f"the count of NaNs is {got}, but should be {length}"


def trigger(device):
    shrink(64, device)


def control(device):
    shrink(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
