# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/192295"
# op = "ndtr"
# cause = { stage = "forward", scale = true }
# workaround = "Compute 0.5 * torch.erfc(-x / math.sqrt(2))."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the probability is 0\\.0,"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""ndtr adds 1 to erf, which cancels in the lower tail: in float32 the probability of six deviations is 0."""

import math
import sys

import torch


def tail(x, device):
    try:
        from torch.special import ndtr
    except ImportError:
        sys.exit(77)
    got = ndtr(torch.tensor([x], device=device)).item()
    want = math.erfc(-x / math.sqrt(2)) / 2
    assert abs(got / want - 1) < 0.01, f"the probability is {got}, but should be {want:.3g}"


def trigger(device):
    tail(-6.0, device)


def control(device):
    tail(-2.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
