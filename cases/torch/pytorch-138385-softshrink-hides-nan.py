# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/138385"
# op = "softshrink"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Write x - x.clamp(-lambd, lambd)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the result is 0"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"] }
# ///
"""softshrink turns NaN into zero."""

import math

import torch
import torch.nn.functional as F


def shrink(value, want, device):
    got = F.softshrink(torch.tensor([value], device=device), 0.25).item()
    assert str(got) == str(want), f"the result is {got}, but should be {want}"


def trigger(device):
    shrink(math.nan, math.nan, device)


def control(device):
    shrink(1.0, 0.75, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
