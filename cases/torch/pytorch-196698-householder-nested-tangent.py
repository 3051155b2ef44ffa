# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/196698"
# op = "householder_product"
# workaround = "Take both derivatives in reverse mode, with jacrev."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the second derivative is"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""Forward mode, applied twice, gives a wrong second derivative of householder_product."""

import sys

import torch


def reflect(t):  # the lower element of the first column, -tau * t
    vector = torch.stack([torch.ones_like(t), t]).reshape(2, 1)
    tau = 2 / vector.square().sum(0)
    return torch.linalg.householder_product(vector, tau)[1, 0]


def curvature(transform, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    derive = getattr(torch.func, transform)
    got = derive(derive(reflect))(torch.tensor(2.0, dtype=torch.float64, device=device)).item()
    want = -8 / 125
    assert abs(got - want) < 1e-9, f"the second derivative is {got}, but should be {want}"


def trigger(device):
    curvature("jacfwd", device)


def control(device):
    curvature("jacrev", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
