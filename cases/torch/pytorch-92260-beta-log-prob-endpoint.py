# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/92260"
# op = "log_prob"
# workaround = "Clamp the value to just inside (0, 1)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the log density is nan"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"] }
# ///
"""A Beta with a concentration of 1 has a NaN log density at that end of its support, where it takes 0 * log(0)."""

import math

import torch


def evaluate(at, device):
    ramp = torch.distributions.Beta(torch.tensor(1.0, device=device), torch.tensor(2.0, device=device))
    got, want = ramp.log_prob(torch.tensor(at, device=device)).item(), math.log(2 - 2 * at)
    assert abs(got - want) < 1e-5, f"the log density is {got}, but should be {want}"


def trigger(device):
    evaluate(0.0, device)


def control(device):
    evaluate(0.25, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
