# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/176272"
# op = "group_norm"
# workaround = "Move the batch axis of the incoming gradients to the front."
# symptom = { outcome = "wrong-result", patterns = ["the batched gradient is off by"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""Under vmap, the backward pass of group_norm misreads incoming gradients whose batch axis is not the first."""

import sys

import torch
import torch.nn.functional as F


def backward(axis, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    torch.manual_seed(0)
    signal, upstream = torch.rand(1, 2, 3, device=device), torch.rand(2, 1, 2, 3, device=device)
    _, pull_back = torch.func.vjp(lambda x: F.group_norm(x, 1), signal)
    want = torch.stack([pull_back(one)[0] for one in upstream])
    with torch.no_grad():  # otherwise a differentiable formula stands in for the kernel
        (got,) = torch.func.vmap(pull_back, in_dims=axis)(upstream.movedim(0, axis))
    error = (got - want).abs().max().item()
    assert error < 1e-4, f"the batched gradient is off by {error}, but should be that of a loop"


def trigger(device):
    backward(2, device)


def control(device):
    backward(0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
