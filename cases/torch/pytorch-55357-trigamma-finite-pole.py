# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/55357"
# op = "polygamma"
# cause = { stage = "forward", zeros = true }
# workaround = "Set the result to inf where the input is a negative whole number."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["trigamma\\(-40\\.0\\) is \\d"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""At its poles, the negative whole numbers, polygamma of order 1 gives a finite number instead of infinity."""

import math

import torch


def trigamma(pole, device):
    got = torch.polygamma(1, torch.tensor([pole], device=device)).item()
    assert got == math.inf, f"trigamma({pole}) is {got}, but should be inf"


def trigger(device):
    trigamma(-40.0, device)


def control(device):
    trigamma(0.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
