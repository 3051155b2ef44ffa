# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/192521"
# op = "det"
# workaround = "Use torch.autograd.functional.hessian."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the mixed derivative is"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""Under torch.func, the Hessian of det is NaN at an invertible matrix whose singular values are equal."""

import sys

import torch


def differentiate(diagonal, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    matrix = torch.tensor(diagonal, dtype=torch.float64, device=device).diag()
    got = torch.func.hessian(torch.linalg.det)(matrix)[0, 0, 1, 1].item()  # of a * d - b * c, by a and d
    assert abs(got - 1) < 1e-9, f"the mixed derivative is {got}, but should be 1"


def trigger(device):
    differentiate([2.0, 2.0], device)


def control(device):
    differentiate([2.0, 5.0], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
