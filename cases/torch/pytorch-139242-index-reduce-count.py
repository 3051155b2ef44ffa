# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/139242"
# op = "index_reduce"
# cause = { stage = "forward", dtype = "bfloat16", long = true, parameter = "reduce" }
# kind = "bug"
# workaround = "Reduce in float32, and cast the result back."
# symptom = { outcome = "wrong-result", patterns = ["1024 values that sum to 1024 have a mean of 4.0"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""The mean of index_reduce counts its elements in the tensor's dtype, so in bfloat16 it never divides by more than 256."""

import sys

import torch


def average(dtype, device):
    if not hasattr(torch, "index_reduce"):
        sys.exit(77)
    values = torch.zeros(1024, dtype=dtype, device=device)
    values[0] = 1024  # the sum is exact, so only the count can go wrong
    groups = torch.zeros(1024, dtype=torch.int64, device=device)
    got = values.new_zeros(1).index_reduce(0, groups, values, "mean", include_self=False).item()
    assert got == 1, f"1024 values that sum to 1024 have a mean of {got}"


def trigger(device):
    average(torch.bfloat16, device)


def control(device):
    average(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
