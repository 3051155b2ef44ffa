# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/194725"
# op = "isin"
# cause = { stage = "forward", mixed = true, values = true, long = true }
# kind = "bug"
# workaround = "Give both tensors the same dtype, one that holds all their values."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["two ids above 16 million are among 0 to 63: \\[(True, False|False, True)\\]"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""isin removes duplicates before it promotes, so two integers that round to one float32 count as a match."""

import sys

import torch


def look_up(known_dtype, device):
    if not hasattr(torch, "isin"):
        sys.exit(77)
    ids = torch.tensor([2**24, 2**24 + 1], device=device)
    known = torch.arange(64, dtype=known_dtype, device=device)  # long enough for isin to sort
    got = torch.isin(ids, known).tolist()
    assert got == [False, False], f"two ids above 16 million are among 0 to 63: {got}"


def trigger(device):
    look_up(torch.float32, device)


def control(device):
    look_up(torch.int64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
