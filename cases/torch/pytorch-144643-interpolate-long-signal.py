# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/144643"
# op = "interpolate"
# workaround = "Resize a long signal in pieces, or in float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the signal ends with"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""Linear interpolate computes its positions in float32, which is too coarse for millions of samples."""

import torch
import torch.nn.functional as F


def double(length, device):
    x = (torch.arange(length, device=device) % 2).float().view(1, 1, -1)
    end = F.interpolate(x, size=2 * length, mode="linear", align_corners=False)[0, 0, -5:-1].tolist()
    assert end == [0.75, 0.25, 0.25, 0.75], f"the signal ends with {end}, but should hold quarters"


def trigger(device):
    double(4_400_000, device)


def control(device):
    double(4_400, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
