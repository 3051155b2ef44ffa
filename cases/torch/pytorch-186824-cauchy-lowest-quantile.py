# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/186824"
# op = "Cauchy"
# cause = { stage = "forward", dtype = "float32", zeros = true }
# workaround = "Compute it in float64, or clamp the probabilities to [1e-6, 1 - 1e-6]."
# symptom = { outcome = "wrong-result", patterns = ["the quantile at 0 is \\d"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""In float32, Cauchy.icdf rounds its angle past the pole of the tangent, so the quantile at 0 is huge and positive."""

import torch
from torch import distributions


def lowest(dtype, device):
    zero = torch.zeros((), dtype=dtype, device=device)
    got = distributions.Cauchy(zero, zero + 1).icdf(zero).item()
    assert got < -1e6, f"the quantile at 0 is {got}, but should be -inf, or at least far below 0"


def trigger(device):
    lowest(torch.float32, device)


def control(device):
    lowest(torch.float64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
