# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/95583"
# op = "unique"
# cause = { stage = "forward", nonfinite = true, parameter = "dim" }
# workaround = "Remove the slices that hold a NaN first."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the distinct numbers are \\[5\\.0, 5\\.0\\]"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""With dim, a NaN upsets the sort inside unique, which then returns ordinary numbers more than once."""

import math

import torch


def distinct(middle, device):
    found = torch.unique(torch.tensor([5.0, middle, 5.0], device=device), dim=0)
    got = [value for value in found.tolist() if math.isfinite(value)]
    assert got == [5], f"the distinct numbers are {got}, but should be [5]"


def trigger(device):
    distinct(math.nan, device)


def control(device):
    distinct(math.inf, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
