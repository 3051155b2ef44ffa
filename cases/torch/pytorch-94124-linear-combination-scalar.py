# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/94124"
# op = "_compute_linear_combination"
# workaround = "Give the input a first axis that counts the terms."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""_compute_linear_combination does not check that its input has an axis, and kills the process if it has none."""

import sys

import torch


def combine(shape, device):
    if not hasattr(torch, "_compute_linear_combination"):
        sys.exit(77)
    terms, factors = torch.ones(shape, device=device), torch.tensor([[7.0]], device=device)
    try:
        got = torch._compute_linear_combination(terms, factors).item()
    except (RuntimeError, IndexError) as error:
        if shape or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == 7, f"the combination is {got}, but should be 7"


def trigger(device):
    combine((), device)


def control(device):
    combine((1,), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
