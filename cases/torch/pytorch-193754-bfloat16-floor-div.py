# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/193754"
# op = "floor_divide"
# cause = { stage = "forward", dtype = "bfloat16" }
# kind = "bug"
# workaround = "Divide in float32, and cast the quotient back."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["1120 // 6 is \\[187.0, 187.0\\]"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""Floor division by a bfloat16 tensor rounds each step to bfloat16, so the result can exceed the true quotient."""

import sys

import torch


def divide(dtype, device):
    # Two elements: a divisor with only one counts as a scalar, and takes another path.
    dividend, divisor = torch.tensor([[1120.0, 1120.0], [6.0, 6.0]], device=device).to(dtype)
    try:
        got = torch.div(dividend, divisor, rounding_mode="floor").tolist()
    except TypeError as error:
        if "rounding_mode" in str(error):
            sys.exit(77)
        raise
    assert got == [186, 186], f"1120 // 6 is {got}, but should be 186"


def trigger(device):
    divide(torch.bfloat16, device)


def control(device):
    divide(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
