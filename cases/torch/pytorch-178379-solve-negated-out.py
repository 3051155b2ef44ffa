# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/178379"
# op = "solve_triangular"
# kind = "bug"
# workaround = "Call .resolve_neg() on the right-hand side first."
# symptom = { outcome = "wrong-result", patterns = ["the solution is \\[\\[-3\\.0, -1\\.0\\], \\[-2\\.0, -4\\.0\\]\\]"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Solving in place into a lazily negated right-hand side, solve_triangular gives the solution the wrong sign."""

import sys

import torch


def solve(resolve, device):
    try:
        solve_triangular = torch.linalg.solve_triangular
    except AttributeError:
        sys.exit(77)
    lower = torch.tensor([[2.0, 0.0], [1.0, 1.0]], device=device)
    sides = torch._neg_view(torch.tensor([[-6.0, -2.0], [-5.0, -5.0]], device=device))
    if resolve:
        sides = sides.resolve_neg()
    solve_triangular(lower, sides, upper=False, out=sides)
    got = sides.resolve_neg().tolist()
    assert got == [[3, 1], [2, 4]], f"the solution is {got}, but should be [[3, 1], [2, 4]]"


def trigger(device):
    solve(False, device)


def control(device):
    solve(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
