# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/182564"
# op = "pow"
# kind = "bug"
# workaround = "Pass float(base)."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["INTERNAL ASSERT FAILED at .*Scalar\\.cpp"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0"], ok = ["1.2.0", "1.7.1", "1.12.1", "2.16.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""The gradient of pow takes the logarithm of a Python base without promoting it, so a bool trips an internal assert."""

import torch


def backward(base, device):
    exponents = torch.tensor([0.5, 2.0], device=device, requires_grad=True)
    torch.pow(base, exponents).sum().backward()
    got = exponents.grad.tolist()
    assert got == [0, 0], f"the gradient of {base} ** x is {got}, but should be 0"


def trigger(device):
    backward(True, device)


def control(device):
    backward(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
