# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/81996"
# op = "linspace"
# cause = { stage = "forward", dtype = "integer", long = true }
# workaround = "Make the points in float64, and cast them."
# devices = ["cpu"]
# cpu-flags = ["avx2"]
# symptom = { outcome = "wrong-result", patterns = ["of 64 points are"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""For integers, the vector loop of linspace truncates the start of each vector, so points come out too small."""

import sys

import torch


def space(dtype, device):
    try:
        got = torch.linspace(0, 5, 64, dtype=dtype, device=device).long().tolist()
    except RuntimeError:  # no integer kernel
        sys.exit(77)
    wrong = sum(point != 5 * i // 63 for i, point in enumerate(got))
    assert wrong == 0, f"{wrong} of 64 points are not the whole part of 5 * i / 63"


def trigger(device):
    space(torch.int32, device)


def control(device):
    space(torch.float64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
