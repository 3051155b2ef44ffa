# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/68326"
# op = "norm"
# cause = { stage = "forward", long = true }
# workaround = "Compute x.pow(2).sum().sqrt(), since sum adds in a cascade."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the norm is"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"] }
# ///
"""norm adds its squares one after another in float32, so for millions of elements it is off by over a percent."""

import torch


def measure(side, device):
    got = torch.full((side * side,), 0.3, device=device).norm().item()
    want = 0.3 * side
    assert abs(got / want - 1) < 0.005, f"the norm is {got}, but should be {want}"


def trigger(device):
    measure(6000, device)


def control(device):
    measure(60, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
