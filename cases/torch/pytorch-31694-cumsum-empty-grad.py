# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/31694"
# op = "cumsum"
# kind = "bug"
# workaround = "Skip cumsum when the dimension has size 0."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["start \\(0\\) \\+ length \\(1\\) exceeds dimension size \\(0\\)"] }
# observed.cpu = { reproduced = ["1.2.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""The backward pass of cumsum picks out the last element of the summed dimension, and fails if that is empty."""

import torch


def backward(length, device):
    values = torch.ones(3, length, device=device, requires_grad=True)
    values.cumsum(1).sum().backward()
    got, want = values.grad.tolist(), [list(range(length, 0, -1))] * 3
    assert got == want, f"the gradient is {got}, but should be {want}"


def trigger(device):
    backward(0, device)


def control(device):
    backward(2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
