# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/142835"
# op = "convolution_backward"
# workaround = "Pass at least one group."
# devices = ["cpu"]
# cpu-flags = ["sse2"]
# symptom = { outcome = "crash", patterns = ["SIGFPE"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""convolution_backward divides by the number of groups without checking it, so 0 kills the process."""

import sys

import torch


def differentiate(groups, device):
    try:
        backward = torch.ops.aten.convolution_backward
    except (RuntimeError, AttributeError):
        sys.exit(77)
    signal, weight = torch.ones(1, 1, 3, device=device), torch.full((1, 1, 1), 2.0, device=device)
    try:
        got = backward(signal, signal, weight, [1], [1], [0], [1], True, [0], groups, [True] * 3)[0].tolist()
    except RuntimeError as error:
        if groups or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == [[[2, 2, 2]]], f"the gradient is {got}, but should be [[[2, 2, 2]]]"


def trigger(device):
    differentiate(0, device)


def control(device):
    differentiate(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
