# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/149097"
# op = "arange"
# cause = { stage = "forward", dtype = "int64", parameter = "end" }
# workaround = "Round the end up with math.ceil."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the range is \\[0, 1\\]"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"] }
# ///
"""For int64 alone, arange truncates a fractional end before it counts the elements, and so drops the last one."""

import torch


def count_up(dtype, device):
    got = torch.arange(0, 2.5, 1, dtype=dtype, device=device).tolist()
    assert got == [0, 1, 2], f"the range is {got}, but should be [0, 1, 2]"


def trigger(device):
    count_up(torch.int64, device)


def control(device):
    count_up(torch.int32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
