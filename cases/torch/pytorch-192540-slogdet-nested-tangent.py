# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/192540"
# op = "slogdet"
# workaround = "Take both derivatives in reverse mode, with jacrev."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the second derivative is"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""The tangent of slogdet holds the saved LU factors constant, so its own derivative is zero."""

import sys

import torch


def log_volume(t):  # log(3 * t - 1)
    one = torch.ones_like(t)
    matrix = torch.stack([t, one, one, 3 * one]).reshape(2, 2)
    return torch.linalg.slogdet(matrix)[1]


def curvature(transform, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    derive = getattr(torch.func, transform)
    got = derive(derive(log_volume))(torch.tensor(1.0, dtype=torch.float64, device=device)).item()
    want = -9 / 4
    assert abs(got - want) < 1e-9, f"the second derivative is {got}, but should be {want}"


def trigger(device):
    curvature("jacfwd", device)


def control(device):
    curvature("jacrev", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
