# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/24823"
# op = "grid_sample"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Clamp the grid to a finite range that reaches well outside the image."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the sample is nan"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""With zero padding, the CPU's grid_sample gives NaN for a point at infinity, and 0 for any other outside the image."""

import math

import torch
import torch.nn.functional as F


def sample(x, device):
    image, grid = torch.ones(1, 1, 2, 2, device=device), torch.tensor([[[[x, 0.0]]]], device=device)
    got = F.grid_sample(image, grid, padding_mode="zeros").item()
    assert got == 0, f"the sample is {got}, but should be 0"


def trigger(device):
    sample(math.inf, device)


def control(device):
    sample(1000.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
