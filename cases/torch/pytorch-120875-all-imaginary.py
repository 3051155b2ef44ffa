# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/120875"
# op = "all"
# cause = { stage = "forward", dtype = "complex", zeros = true }
# workaround = "Compare with 0 first, as in (x != 0).all()."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["is False, but should be True"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""all looks only at the real part of a complex number, so a purely imaginary one counts as false."""

import sys

import torch


def reduce(number, device):
    try:
        torch.ones(1, dtype=torch.complex64).all()
    except RuntimeError:  # all takes only bool and uint8
        sys.exit(77)
    got = torch.tensor([number], device=device).all().item()
    assert got, f"all of [{number}] is {got}, but should be True"


def trigger(device):
    reduce(5j, device)


def control(device):
    reduce(1 + 5j, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
