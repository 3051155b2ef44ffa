# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/192293"
# op = "i0"
# cause = { stage = "forward", scale = true }
# workaround = "Work with the logarithm, torch.special.i0e(x).log() + x.abs()."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the result is inf"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""i0 computes exp(x) before it scales it down, so it overflows although the result fits."""

import math
import sys

import torch


def evaluate(dtype, device):
    if not hasattr(torch, "i0"):
        sys.exit(77)
    got = torch.i0(torch.tensor(90.0, dtype=dtype, device=device)).item()
    want = sum((45**k / math.factorial(k)) ** 2 for k in range(150))  # the power series
    assert math.isclose(got, want, rel_tol=1e-4), f"the result is {got}, but should be {want}"


def trigger(device):
    evaluate(torch.float32, device)


def control(device):
    evaluate(torch.float64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
