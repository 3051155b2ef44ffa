# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/61901"
# op = "median"
# cause = { stage = "forward", dtype = "integer", empty = true }
# kind = "bug"
# workaround = "Convert to a floating dtype first, where the median of nothing is NaN."
# symptom = { outcome = "wrong-result", patterns = ["the median of no values is (-9223372036854775808|0)$"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""The median of an empty integer tensor is an ordinary integer, where a floating dtype gives NaN."""

import math

import torch


def median(dtype, device):
    try:
        got = torch.zeros(0, dtype=dtype, device=device).median().item()
    except (RuntimeError, IndexError) as error:
        if any(words in str(error) for words in ("empty", "no elements", "non-zero size")):
            return  # refusing is right
        raise
    assert math.isnan(got), f"the median of no values is {got}"


def trigger(device):
    median(torch.int64, device)


def control(device):
    median(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
