# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/196699"
# op = "batch_norm"
# workaround = "Take both derivatives in reverse mode, with jacrev."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the second derivative is"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""The tangent of batch_norm holds the batch's mean and variance constant, so its own derivative is wrong."""

import sys

import torch
import torch.nn.functional as F


def squash(t):  # t / sqrt(t * t + 3)
    return F.batch_norm(torch.stack([t, -t]).reshape(2, 1), None, None, training=True, eps=3.0)[0, 0]


def curvature(transform, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    derive = getattr(torch.func, transform)
    got = derive(derive(squash))(torch.tensor(1.0, dtype=torch.float64, device=device)).item()
    want = -9 / 32
    assert abs(got - want) < 1e-9, f"the second derivative is {got}, but should be {want}"


def trigger(device):
    curvature("jacfwd", device)


def control(device):
    curvature("jacrev", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
