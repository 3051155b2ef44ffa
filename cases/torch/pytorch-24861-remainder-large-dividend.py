# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/24861"
# op = "remainder"
# cause = { stage = "forward", scale = true }
# workaround = "Compute in float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the remainder is"] }
# observed.cpu = { reproduced = ["1.2.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""remainder subtracts a rounded multiple of the divisor, so for a large float32 dividend it is wrong."""

import torch


def divide(dividend, device):
    got = torch.remainder(torch.tensor([float(dividend)], device=device), 7).item()
    assert got == dividend % 7, f"the remainder is {got}, but should be {dividend % 7}"


def trigger(device):
    divide(2**32, device)


def control(device):
    divide(2**8, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
