# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/187338"
# op = "gcd"
# cause = { stage = "forward", dtype = "integer", values = true }
# kind = "bug"
# workaround = "Widen both operands, as with .long()."
# symptom = { outcome = "wrong-result", patterns = ["the gcd of -128 and 24 is -8"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""gcd takes the absolute value of a dtype's smallest integer, which overflows, so the result can be negative."""

import sys

import torch


def divisor(dtype, device):
    if not hasattr(torch, "gcd"):
        sys.exit(77)
    first, second = torch.tensor([[-128], [24]], dtype=dtype, device=device)
    got = torch.gcd(first, second).item()
    assert got == 8, f"the gcd of -128 and 24 is {got}"


def trigger(device):
    divisor(torch.int8, device)


def control(device):
    divisor(torch.int64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
