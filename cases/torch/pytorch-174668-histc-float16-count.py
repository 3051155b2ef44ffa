# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/174668"
# op = "histc"
# cause = { stage = "forward", dtype = "float16", long = true }
# workaround = "Call .float() on the input."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the count is 2048"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# ///
"""histc counts in the dtype of its input, so in float16 a bin stops growing at 2048."""

import sys

import torch


def count(dtype, device):
    try:
        got = torch.histc(torch.ones(3000, dtype=dtype, device=device), bins=2, min=0, max=4)[0].item()
    except RuntimeError:  # no float16 kernel
        sys.exit(77)
    assert got == 3000, f"the count is {got}, but should be 3000, which float16 holds exactly"


def trigger(device):
    count(torch.float16, device)


def control(device):
    count(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
