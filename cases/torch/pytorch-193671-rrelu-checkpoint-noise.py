# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/193671"
# op = "rrelu"
# workaround = "Pass use_reentrant=True."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[0.0, 0.0, 0.0\\]"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], ok = ["1.12.1", "2.0.1"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""Non-reentrant checkpointing stops recomputing before rrelu has drawn its slopes, so the gradient is wrong."""

import sys

import torch
from torch.utils.checkpoint import checkpoint


def differentiate(reentrant, device):
    try:
        checkpoint(torch.neg, torch.ones(1, requires_grad=True), use_reentrant=False)
    except ValueError:  # only the reentrant form
        sys.exit(77)

    def activate(x):  # rrelu itself, but with zeros where it leaves the slopes uninitialised
        return torch.ops.aten.rrelu_with_noise(x, torch.zeros_like(x), training=True)

    torch.manual_seed(0)
    x = torch.full((3,), -2.0, device=device, requires_grad=True)
    y = checkpoint(activate, x, use_reentrant=reentrant)
    y.sum().backward()
    got, want = x.grad.tolist(), (y / x).tolist()
    assert got == want, f"the gradient is {got}, but should be the slopes {want}"


def trigger(device):
    differentiate(False, device)


def control(device):
    differentiate(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
