# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/159870"
# op = "sigmoid"
# cause = { stage = "forward", dtype = "complex", nonfinite = true }
# workaround = "Clamp the real part to -80 or more."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the sigmoid is \\(nan"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""On the CPU, sigmoid of a complex number whose real part is -inf is NaN instead of 0."""

import math
import sys

import torch


def squash(real, device):
    if not hasattr(torch, "view_as_complex"):
        sys.exit(77)
    got = torch.sigmoid(torch.tensor([complex(real, 0.5)], device=device)).item()
    assert abs(got) < 1e-9, f"the sigmoid is {got}, but should be 0"


def trigger(device):
    squash(-math.inf, device)


def control(device):
    squash(-80.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
