# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/Lightning-AI/pytorch-lightning/issues/19517"
# op = "autocast"
# kind = "bug"
# workaround = "Pass cache_enabled=False to autocast."
# symptom = { outcome = "wrong-result", patterns = ["the weight got no gradient"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""Autocast caches a weight that it cast under no_grad, so a later call in the same block gives that weight no gradient."""

import sys

import torch


def train(cache, device):
    if not hasattr(torch, "autocast"):
        sys.exit(77)
    layer = torch.nn.Linear(2, 1, bias=False).to(device)
    # Like the output of an earlier layer, this needs a gradient, so backward has no reason to raise.
    hidden = torch.ones(1, 2, device=device, requires_grad=True) * 3
    with torch.autocast(device, cache_enabled=cache):
        with torch.no_grad():
            layer(hidden)
        output = layer(hidden)
    output.float().sum().backward()
    assert layer.weight.grad is not None, "the weight got no gradient"
    assert layer.weight.grad.tolist() == [[3, 3]], f"the gradient is {layer.weight.grad.tolist()}"


def trigger(device):
    train(True, device)


def control(device):
    train(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
