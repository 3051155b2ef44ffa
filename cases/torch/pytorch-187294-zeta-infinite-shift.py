# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/187294"
# op = "zeta"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Clamp the second operand to a large finite number."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the sum is nan"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""The Hurwitz zeta function is NaN for an infinite shift, where every term of its sum is 0."""

import math
import sys

import torch


def add_up(shift, device):
    try:
        from torch.special import zeta
    except ImportError:
        sys.exit(77)
    got = zeta(torch.tensor([3.0], device=device), torch.tensor([shift], device=device)).item()
    assert abs(got) < 1e-9, f"the sum is {got}, but should be 0"


def trigger(device):
    add_up(math.inf, device)


def control(device):
    add_up(1e6, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
