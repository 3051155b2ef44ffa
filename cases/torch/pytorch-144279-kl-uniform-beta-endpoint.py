# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/144279"
# op = "kl_divergence"
# workaround = "Move the bounds of the Uniform just inside (0, 1), in float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the divergence is nan"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"] }
# ///
"""The divergence of a Uniform from a Beta is NaN when the Uniform starts at 0, where it takes 0 * log(0)."""

import math

import torch
from torch.distributions import Beta, Uniform, kl_divergence


def diverge(low, device):
    narrow = Uniform(torch.tensor(low, device=device), torch.tensor(low + 0.5, device=device))
    one = torch.tensor(1.0, device=device)
    got = kl_divergence(narrow, Beta(one, one)).item()  # a density of 2 against a density of 1
    assert abs(got - math.log(2)) < 1e-5, f"the divergence is {got}, but should be log(2)"


def trigger(device):
    diverge(0.0, device)


def control(device):
    diverge(0.25, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
