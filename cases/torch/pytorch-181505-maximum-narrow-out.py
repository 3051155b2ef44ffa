# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/181505"
# op = "maximum"
# kind = "bug"
# workaround = "Call maximum without out=, and copy_ the result into the target."
# devices = ["cuda"]
# symptom = { outcome = "wrong-result", patterns = ["the maximum of 4 and -2 is 254"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""On CUDA, maximum compares in the dtype of out= instead of the promoted one, so as uint8, -2 beats 4."""

import sys

import torch


def maximum_into(dtype, device):
    if not hasattr(torch, "maximum"):
        sys.exit(77)
    unsigned = torch.tensor([4], dtype=torch.uint8, device=device)
    signed = torch.tensor([-2], device=device)
    target = torch.zeros(1, dtype=dtype, device=device)
    torch.maximum(unsigned, signed, out=target)
    assert target.item() == 4, f"the maximum of 4 and -2 is {target.item()}"


def trigger(device):
    maximum_into(torch.uint8, device)


def control(device):
    maximum_into(torch.int64, device)


if __name__ == "__main__":
    control("cuda")
    trigger("cuda")
