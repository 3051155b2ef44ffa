# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/X-GenGroup/Flow-Factory/pull/186"
# op = "autocast"
# kind = "bug"
# workaround = "Enter autocast anew for each forward pass, and update the weights outside it."
# symptom = { outcome = "wrong-result", patterns = ["with the weight at 1, then 5, the outputs are \\[1.0, 1.0\\]"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Autocast does not notice an in-place update of a weight, and goes on using its cast of the old values until the block ends."""

import contextlib
import sys

import torch


def update_between_calls(one_block, device):
    if not hasattr(torch, "autocast"):
        sys.exit(77)
    layer = torch.nn.Linear(1, 1, bias=False).to(device)
    outputs = []
    with torch.autocast(device) if one_block else contextlib.nullcontext():
        for value in (1, 5):
            with torch.no_grad():
                layer.weight.fill_(value)
            with torch.autocast(device):
                outputs.append(layer(torch.ones(1, 1, device=device)).item())
    assert outputs == [1, 5], f"with the weight at 1, then 5, the outputs are {outputs}"


def trigger(device):
    update_between_calls(True, device)


def control(device):
    update_between_calls(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
