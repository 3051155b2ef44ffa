# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/197898"
# op = "Multinomial"
# workaround = "Call torch.set_default_dtype(torch.float64)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the entropy is"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""Multinomial.entropy takes the log-factorial of its count in the default dtype, which spoils a float64 result."""

import math
import sys

import torch
from torch import distributions


def entropy(default, device):
    if "entropy" not in vars(distributions.Multinomial):
        sys.exit(77)
    tosses, coin = 50000, torch.tensor([0.5, 0.5], dtype=torch.float64, device=device)
    torch.set_default_dtype(default)
    try:
        got = distributions.Multinomial(tosses, coin).entropy().item()
    finally:
        torch.set_default_dtype(torch.float32)
    want = math.log(math.pi * math.e * tosses / 2) / 2  # the normal limit, which is off by less than 1 / tosses**2
    assert abs(got - want) < 1e-4, f"the entropy is {got}, but should be {want}"


def trigger(device):
    entropy(torch.float32, device)


def control(device):
    entropy(torch.float64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
