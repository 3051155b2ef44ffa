# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/138327"
# op = "asin"
# cause = { stage = "forward", dtype = "complex", scale = true }
# workaround = "Compute it with numpy.arcsin."
# devices = ["cpu"]
# cpu-flags = ["avx2"]
# symptom = { outcome = "wrong-result", patterns = ["the arcsine is"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""For a large complex argument, asin loses its whole result to cancellation."""

import cmath
import sys

import torch


def invert(number, device):
    if not hasattr(torch, "view_as_real"):  # no complex tensors
        sys.exit(77)
    got = torch.full((64,), number, dtype=torch.complex128, device=device).asin()[0].item()
    want = cmath.asin(number)
    assert abs(got - want) < 1e-6, f"the arcsine is {got}, but should be {want}"


def trigger(device):
    invert(-1e12 + 1j, device)


def control(device):
    invert(-3 + 1j, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
