# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/91611"
# op = "ldl_solve"
# workaround = "Pass only the pivots that ldl_factor returned."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""ldl_solve hands its pivots to LAPACK unchecked, so one far out of range kills the process."""

import sys

import torch


def solve(pivot, device):
    try:
        ldl_solve = torch.linalg.ldl_solve
    except AttributeError:
        sys.exit(77)
    pivots = torch.tensor([pivot, 2], dtype=torch.int32, device=device)
    try:
        got = ldl_solve(2 * torch.eye(2, device=device), pivots, torch.ones(2, 1, device=device)).flatten().tolist()
    except RuntimeError as error:
        if pivot == 1 or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == [0.5, 0.5], f"the solution is {got}, but should be [0.5, 0.5]"


def trigger(device):
    solve(2**31 - 1, device)


def control(device):
    solve(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
