# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/127866"
# op = "prod"
# cause = { stage = "forward", dtype = "bool", parameter = "dtype", long = true }
# workaround = "Leave dtype= out, and call .bool() on the result."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the product of 1024 falses is True"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""With dtype=torch.bool, the product of a long tensor is True even if every element is False."""

import sys

import torch


def multiply(dtype, device):
    falses = torch.zeros(1024, dtype=torch.bool, device=device)
    try:
        got = falses.prod(dtype=dtype).bool().item()
    except RuntimeError as error:
        if "not implemented for 'Bool'" in str(error):
            sys.exit(77)
        raise
    assert not got, f"the product of 1024 falses is {got}, but should be False"


def trigger(device):
    multiply(torch.bool, device)


def control(device):
    multiply(None, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
