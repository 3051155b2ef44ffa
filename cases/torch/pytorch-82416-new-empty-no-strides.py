# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/82416"
# op = "new_empty_strided"
# kind = "bug"
# workaround = "Give one stride for each size."
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""new_empty_strided does not check that there is a stride for each size, and reads from an empty list of strides."""

import sys

import torch


def allocate(strides, device):
    if not hasattr(torch.Tensor, "new_empty_strided"):
        sys.exit(77)
    like = torch.zeros(1, device=device)
    try:
        got = like.new_empty_strided((3,), strides).stride()
    except RuntimeError as error:
        if not strides and "stride" in str(error):
            return  # refusing is right
        raise
    assert got == (2,), f"asked for the strides {strides}, the tensor has {got}"


def trigger(device):
    allocate((), device)


def control(device):
    allocate((2,), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
