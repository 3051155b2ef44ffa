# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/160513"
# op = "mul"
# kind = "bug"
# workaround = "Give the tensor an axis, with .reshape(1)."
# symptom = { outcome = "wrong-result", patterns = ["the tangent is torch.float64"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""In forward AD, a float32 tensor with no axes times a Python float gets a float64 tangent."""

import sys

import torch


def differentiate(shape, device):
    try:
        from torch.autograd import forward_ad
    except ImportError:
        sys.exit(77)
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(torch.full(shape, 3.0, device=device), torch.ones(shape, device=device))
        tangent = forward_ad.unpack_dual(dual * 1.25).tangent
    assert (tangent.dtype, tangent.item()) == (torch.float32, 1.25), f"the tangent is {tangent.dtype}: {tangent}"


def trigger(device):
    differentiate((), device)


def control(device):
    differentiate((1,), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
