# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/196682"
# op = "cholesky_inverse"
# workaround = "Differentiate torch.linalg.inv(L @ L.mT) instead."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the tangent is"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""In forward AD, cholesky_inverse gives a wrong tangent for a factor that is not diagonal."""

import sys

import torch


def differentiate(corner, device):
    try:
        from torch.func import jvp
    except ImportError:
        sys.exit(77)
    factor = torch.tensor([[1.0, 0.0], [corner, 1.0]], device=device)
    step = torch.tensor([[1.0, 0.0], [0.0, 0.0]], device=device)
    got = jvp(torch.cholesky_inverse, (factor,), (step,))[1][0, 0].item()
    want = -2 * (1 + corner**2)  # that element is (1 + corner**2) / factor[0, 0] ** 2
    assert abs(got - want) < 1e-4, f"the tangent is {got}, but should be {want}"


def trigger(device):
    differentiate(2.0, device)


def control(device):
    differentiate(0.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
