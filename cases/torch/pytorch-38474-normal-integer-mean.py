# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/38474"
# op = "Normal"
# cause = { stage = "forward", dtype = "integer", scalar = true }
# workaround = "Give the mean a floating dtype."
# symptom = { outcome = "wrong-result", patterns = ["the scale is 2,"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""A distribution casts a Python parameter to the dtype of a tensor one, so an integer mean truncates the scale."""

import torch
from torch import distributions


def spread(dtype, device):
    got = distributions.Normal(torch.tensor(3, dtype=dtype, device=device), 2.75).stddev.item()
    assert got == 2.75, f"the scale is {got}, but should be 2.75"


def trigger(device):
    spread(torch.int64, device)


def control(device):
    spread(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
