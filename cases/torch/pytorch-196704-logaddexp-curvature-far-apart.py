# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/196704"
# op = "logaddexp"
# workaround = "Stack the operands, and call logsumexp."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the second derivative is nan"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""The second derivative of logaddexp is NaN once its finite operands are so far apart that exp of the gap overflows."""

import sys

import torch


def differentiate_twice(gap, device):
    if not hasattr(torch, "logaddexp"):
        sys.exit(77)
    x = torch.zeros((), device=device, requires_grad=True)
    (slope,) = torch.autograd.grad(torch.logaddexp(x, torch.tensor(gap, device=device)), x, create_graph=True)
    got = torch.autograd.grad(slope, x)[0].item()
    assert abs(got) < 1e-6, f"the second derivative is {got}, but should be about 0"


def trigger(device):
    differentiate_twice(100.0, device)


def control(device):
    differentiate_twice(30.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
