# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/82060"
# op = "conv2d"
# cause = { stage = "forward", layout.weight = "unit", shape = true }
# kind = "bug"
# workaround = "Leave the weight in the default layout."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the convolution is off by"] }
# observed.cpu = { reproduced = ["1.12.1"], ok = ["1.7.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""conv2d with one input channel is wrong when only the weight was converted to channels_last."""

import sys

import torch
import torch.nn.functional as F


def convolve(layout, device):
    try:
        torch.ones(1).to(memory_format=torch.contiguous_format)
    except TypeError:
        sys.exit(77)
    torch.manual_seed(1)
    image, weight = torch.randn(1, 1, 20, 20, device=device), torch.randn(32, 1, 3, 3, device=device)
    want = F.conv2d(image.double(), weight.double(), padding=1)
    got = F.conv2d(image, weight.to(memory_format=getattr(torch, layout)), padding=1)
    error = (got - want).abs().max().item()
    assert error < 1e-3, f"the convolution is off by {error}"


def trigger(device):
    convolve("channels_last", device)


def control(device):
    convolve("contiguous_format", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
