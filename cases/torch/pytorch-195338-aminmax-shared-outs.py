# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/195338"
# op = "aminmax"
# cause = { stage = "forward", form = "out", shared = "out" }
# kind = "bug"
# workaround = "Give out= two separate tensors."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the extremes are \\(9\\.0, 9\\.0\\)"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""aminmax accepts one tensor as both of its outputs, and then reports the maximum as the minimum."""

import sys

import torch


def extremes(shared, device):
    if not hasattr(torch, "aminmax"):
        sys.exit(77)
    low = torch.zeros((), device=device)
    high = low if shared else low.clone()
    try:
        torch.aminmax(torch.tensor([4.0, -3.0, 9.0], device=device), out=(low, high))
    except (RuntimeError, ValueError) as error:
        if shared and any(words in str(error) for words in ("must not overlap", "single memory location")):
            return  # refusing is right
        raise
    got = (low.item(), high.item())
    assert got == (-3, 9), f"the extremes are {got}, but should be (-3, 9)"


def trigger(device):
    extremes(True, device)


def control(device):
    extremes(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
