# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/141487"
# op = "exp"
# cause = { stage = "forward", dtype = "complex", nonfinite = true }
# workaround = "Compute it with numpy.exp."
# devices = ["cpu"]
# cpu-flags = ["avx2"]
# symptom = { outcome = "wrong-result", patterns = ["is \\(inf\\+nanj\\)"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""Complex exp multiplies an infinite modulus by the sine of 0, so a real infinity gets a NaN imaginary part."""

import math
import sys

import torch


def exponentiate(power, device):
    if not hasattr(torch, "view_as_real"):  # no complex tensors
        sys.exit(77)
    got = torch.full((64,), power, dtype=torch.complex128, device=device).exp()[0].item()
    assert got == math.exp(power), f"exp({power}) is {got}, but should be {math.exp(power)}"


def trigger(device):
    exponentiate(math.inf, device)


def control(device):
    exponentiate(0.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
