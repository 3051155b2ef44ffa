# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/196700"
# op = "layer_norm"
# workaround = "Take both derivatives in reverse mode, with jacrev."
# symptom = { outcome = "wrong-result", patterns = ["the second derivative is"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""The tangent of layer_norm holds the saved mean and variance constant, so its own derivative is wrong."""

import sys

import torch
import torch.nn.functional as F


def squash(t):  # t / sqrt(t * t + 1)
    return F.layer_norm(torch.stack([t, -t]), (2,), eps=1.0)[0]


def curvature(transform, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    derive = getattr(torch.func, transform)
    got = derive(derive(squash))(torch.tensor(1.0, dtype=torch.float64, device=device)).item()
    want = -3 / 2**2.5
    assert abs(got - want) < 1e-9, f"the second derivative is {got}, but should be {want}"


def trigger(device):
    curvature("jacfwd", device)


def control(device):
    curvature("jacrev", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
