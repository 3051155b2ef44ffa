# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/196243"
# op = "SequentialLR"
# workaround = "List all the schedulers and milestones in one SequentialLR."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the rates are"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.12.1"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""A SequentialLR that is the only member of another SequentialLR does not give its own schedule."""

import sys

import torch
from torch.optim import lr_scheduler


def schedule(nested, device):
    if not hasattr(lr_scheduler, "SequentialLR"):
        sys.exit(77)
    optimizer = torch.optim.SGD([torch.zeros(1, device=device, requires_grad=True)], lr=8.0)
    phases = [lr_scheduler.ExponentialLR(optimizer, gamma) for gamma in (0.5, 0.25)]
    scheduler = lr_scheduler.SequentialLR(optimizer, phases, [3])
    if nested:
        scheduler = lr_scheduler.SequentialLR(optimizer, [scheduler], [])
    got = []
    for _ in range(4):
        got.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        scheduler.step()
    assert got == [8, 4, 2, 8], f"the rates are {got}, but should be [8, 4, 2, 8]"


def trigger(device):
    schedule(True, device)


def control(device):
    schedule(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
