# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/96086"
# op = "baddbmm"
# cause = { stage = "forward", form = "out", parameter = "beta", nonfinite = true }
# workaround = "Give out= a tensor of zeros."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["2 \\* 3 is nan"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1"], ok = ["1.2.0", "1.7.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""With beta=0, baddbmm multiplies the old contents of a small out= by 0, so a NaN that was there stays."""

import torch


def multiply(stale, device):
    ones = torch.ones(1, 1, 1, device=device)
    out = ones * stale
    torch.baddbmm(ones, 2 * ones, 3 * ones, beta=0, out=out)
    assert out.item() == 6, f"2 * 3 is {out.item()}, but should be 6"


def trigger(device):
    multiply(float("nan"), device)


def control(device):
    multiply(0.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
