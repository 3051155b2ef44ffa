# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/140696"
# op = "adaptive_avg_pool3d"
# cause = { stage = "forward", dtype = "bfloat16", long = true }
# kind = "bug"
# workaround = "Pool in float32, and cast the result back."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["windows of 512 ones average to \\[0.5, 0.5\\]"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# ///
"""The CPU's adaptive_avg_pool3d sums a bfloat16 window in bfloat16, where a sum of ones stalls at 256."""

import sys

import torch
import torch.nn.functional as F


def pool(dtype, device):
    if not hasattr(torch, "autocast"):  # before that, bfloat16 is not offered for CPU layers
        sys.exit(77)
    volume = torch.ones(1, 1, 16, 8, 8, device=device).to(dtype)
    try:
        got = F.adaptive_avg_pool3d(volume, (2, 1, 1)).float().flatten().tolist()
    except RuntimeError as error:
        if "not implemented for 'BFloat16'" in str(error):
            sys.exit(77)
        raise
    assert got == [1, 1], f"windows of 512 ones average to {got}"


def trigger(device):
    pool(torch.bfloat16, device)


def control(device):
    pool(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
