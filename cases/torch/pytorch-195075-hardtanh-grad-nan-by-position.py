# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/195075"
# op = "hardtanh"
# cause = { stage = "backward", nonfinite = true, long = true }
# workaround = "Use torch.clamp."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradients are"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["1.2.0", "2.16.0"] }
# ///
"""At NaN, the vector loop and the scalar tail of hardtanh's backward disagree, so equal elements get unequal gradients."""

import math

import torch
import torch.nn.functional as F


def differentiate(value, device):
    x = torch.full((67,), value, device=device, requires_grad=True)
    F.hardtanh(x).backward(torch.ones(67, device=device))
    got = sorted({str(slope) for slope in x.grad.tolist()})
    assert len(got) == 1, f"the gradients are {got}, but should be the same for every element"


def trigger(device):
    differentiate(math.nan, device)


def control(device):
    differentiate(0.5, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
