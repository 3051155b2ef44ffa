# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/162591"
# op = "SequentialLR"
# workaround = "Make a new scheduler without last_epoch, and step it up to the epoch."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the rate of epoch 4 is"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""Resumed with last_epoch, SequentialLR does not give the rate that an unbroken run has at that epoch."""

import sys

import torch
from torch.optim import lr_scheduler


def make(optimizer, last_epoch):
    phases = [lr_scheduler.ConstantLR(optimizer, 0.75, total_iters=100), lr_scheduler.ExponentialLR(optimizer, 0.5)]
    return lr_scheduler.SequentialLR(optimizer, phases, [2], last_epoch=last_epoch)


def schedule(resumed, device):
    if not hasattr(lr_scheduler, "SequentialLR"):
        sys.exit(77)
    optimizer = torch.optim.SGD([torch.zeros(1, device=device, requires_grad=True)], lr=8.0)
    scheduler = make(optimizer, -1)
    for _ in range(4):
        optimizer.step()
        scheduler.step()
    if resumed:
        make(optimizer, 3)
    got = optimizer.param_groups[0]["lr"]
    assert got == 2, f"the rate of epoch 4 is {got}, but should be 2, after two halvings of 8"


def trigger(device):
    schedule(True, device)


def control(device):
    schedule(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
