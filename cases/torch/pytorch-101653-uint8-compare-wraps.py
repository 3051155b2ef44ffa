# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/101653"
# op = "lt"
# cause = { stage = "forward", dtype = "uint8", scalar = true }
# kind = "bug"
# workaround = "Widen the tensor, as with .long(), before comparing."
# symptom = { outcome = "wrong-result", patterns = ["\\[3, 200\\] < 300 is \\[True, False\\]"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0", "1.7.1", "1.12.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Comparing a uint8 tensor with a Python integer above 255 wraps the integer, so 200 < 300 is False."""

import torch


def compare(dtype, device):
    pixels = torch.tensor([3, 200], dtype=dtype, device=device)
    try:
        got = (pixels < 300).tolist()
    except RuntimeError as error:
        if dtype == torch.uint8 and "without overflow" in str(error):
            return  # refusing the bound is right too
        raise
    assert got == [True, True], f"[3, 200] < 300 is {got}"


def trigger(device):
    compare(torch.uint8, device)


def control(device):
    compare(torch.int64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
