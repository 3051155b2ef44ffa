# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/98820"
# op = "div"
# cause = { stage = "forward", dtype = "float16", scalar = true }
# kind = "bug"
# workaround = "Divide in float32, and cast the quotient back."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["4096 / 131072 is 0.0,"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""The CPU casts a Python divisor to float16, so one above 65504 becomes inf and the quotient becomes 0."""

import sys

import torch


def divide(dtype, device):
    value = torch.tensor([4096.0], device=device).to(dtype)
    try:
        got = (value / 131072.0).item()
    except RuntimeError as error:
        if "not implemented for 'Half'" in str(error):
            sys.exit(77)
        raise
    assert got == 0.03125, f"4096 / 131072 is {got}, but should be 0.03125"


def trigger(device):
    divide(torch.float16, device)


def control(device):
    divide(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
