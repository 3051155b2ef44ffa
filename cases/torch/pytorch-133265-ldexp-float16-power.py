# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/133265"
# op = "ldexp"
# cause = { stage = "forward", dtype = "float16", values = true }
# kind = "bug"
# workaround = "Call ldexp in float32, and cast the result back."
# symptom = { outcome = "wrong-result", patterns = ["1/64 scaled by 17 powers of two is inf"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""With a float16 exponent, ldexp computes the power of two in float16, which overflows although the product would fit."""

import sys

import torch


def scale(dtype, device):
    if not hasattr(torch, "ldexp"):
        sys.exit(77)
    mantissa, exponent = torch.tensor([[1 / 64], [17]], dtype=dtype, device=device)
    got = torch.ldexp(mantissa, exponent).item()
    assert got == 2048, f"1/64 scaled by 17 powers of two is {got}, but should be 2048"


def trigger(device):
    scale(torch.float16, device)


def control(device):
    scale(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
