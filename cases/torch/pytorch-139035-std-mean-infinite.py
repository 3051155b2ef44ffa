# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/139035"
# op = "std_mean"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Call mean and std separately."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the mean is nan"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""The mean that std_mean returns is NaN if an infinity comes before another element, although mean gives infinity."""

import math

import torch


def average(values, device):
    got = torch.std_mean(torch.tensor(values, device=device))[1].item()
    assert got == math.inf, f"the mean is {got}, but should be inf"


def trigger(device):
    average([math.inf, 2.0], device)


def control(device):
    average([2.0, math.inf], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
