# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/191763"
# op = "SGD"
# cause = { stage = "forward", form = "fused", dtype = "bfloat16", long = true }
# kind = "bug"
# workaround = "Pass fused=False."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["a step of 0.5 from 2 gave \\[2.0\\]"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# ///
"""The vector loop of the CPU's fused SGD never stores bfloat16 parameters, so a step leaves them as they were."""

import inspect
import sys

import torch


def step(fused, device):
    if "fused" not in inspect.signature(torch.optim.SGD).parameters:
        sys.exit(77)
    weights = torch.full((64,), 2.0, dtype=torch.bfloat16, device=device)  # fills whole vectors of any width
    weights.requires_grad_().sum().backward()
    torch.optim.SGD([weights], lr=0.5, fused=fused).step()
    got = sorted(set(weights.tolist()))
    assert got == [1.5], f"a step of 0.5 from 2 gave {got}"


def trigger(device):
    step(True, device)


def control(device):
    step(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
