# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/185770"
# op = "gelu"
# cause = { stage = "forward", dtype = "float32", nonfinite = true }
# workaround = "Compute it in float64, or set torch.backends.mkldnn.enabled = False."
# devices = ["cpu"]
# cpu-flags = ["avx512f"]
# symptom = { outcome = "wrong-result", patterns = ["gelu of infinity is nan"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# ///
"""In float32, gelu goes to oneDNN, whose AVX-512 kernel turns +inf into NaN."""

import math

import torch
import torch.nn.functional as F


def activate(dtype, device):
    got = F.gelu(torch.tensor([math.inf, 1.0], dtype=dtype, device=device))[0].item()  # a lone element avoids oneDNN
    assert got == math.inf, f"gelu of infinity is {got}, but should be inf"


def trigger(device):
    activate(torch.float32, device)


def control(device):
    activate(torch.float64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
