# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/83863"
# op = "matmul"
# cause = { stage = "forward", dtype = "bfloat16", long = true }
# kind = "bug"
# workaround = "Multiply in float32, and cast the product back."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["640 ones add up to 256.0,"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""Without oneDNN, a bfloat16 matrix product also accumulates in bfloat16, where 256 + 1 is 256."""

import sys

import torch


def multiply(dtype, device):
    if not hasattr(torch.backends, "mkldnn"):
        sys.exit(77)
    torch.backends.mkldnn.enabled = False  # as on a processor for which oneDNN has no bfloat16
    ones = torch.ones(3, 640, device=device).to(dtype)
    total = torch.mm(ones, ones.t().contiguous()).float()[0, 0].item()
    assert total == 640, f"640 ones add up to {total}, but should make 640"


def trigger(device):
    multiply(torch.bfloat16, device)


def control(device):
    multiply(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
