# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/110497"
# op = "CosineAnnealingWarmRestarts"
# workaround = "Make a new scheduler without last_epoch, and step it up to the epoch."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the rate of epoch 8 is"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0"], unsupported = ["1.7.1"] }
# ///
"""Resumed with last_epoch, CosineAnnealingWarmRestarts counts at most one restart, and so is in the wrong cycle."""

import math
import sys

import torch
from torch.optim import lr_scheduler


def resume(last_epoch, start, length, device):
    group = {"params": [torch.zeros(1, device=device, requires_grad=True)], "initial_lr": 1.0}
    optimizer = torch.optim.SGD([group], lr=1.0)
    try:  # the cycles start at epochs 0, 2, 6 and 14
        epoch = lr_scheduler.CosineAnnealingWarmRestarts(optimizer, 2, T_mult=2, last_epoch=last_epoch).last_epoch
    except AttributeError:  # this release cannot resume at all
        sys.exit(77)
    got, want = optimizer.param_groups[0]["lr"], (1 + math.cos(math.pi * (epoch - start) / length)) / 2
    assert abs(got - want) < 1e-9, f"the rate of epoch {epoch} is {got}, but should be {want}"


def trigger(device):
    resume(7, 6, 8, device)


def control(device):
    resume(2, 2, 4, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
