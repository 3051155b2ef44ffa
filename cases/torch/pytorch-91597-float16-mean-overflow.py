# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/91597"
# op = "mean"
# cause = { stage = "forward", dtype = "float16", values = true }
# kind = "bug"
# workaround = "Call .float() before .mean()."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the mean of four times 20000 is inf"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""The CPU's float16 mean rounds the sum to float16 before dividing, so it overflows although the mean would fit."""

import sys

import torch


def average(dtype, device):
    values = torch.full((4,), 20000.0, device=device).to(dtype)
    try:
        mean = values.mean().item()
    except RuntimeError as error:
        if "not implemented for 'Half'" in str(error):
            sys.exit(77)
        raise
    assert mean == 20000, f"the mean of four times 20000 is {mean}"


def trigger(device):
    average(torch.float16, device)


def control(device):
    average(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
