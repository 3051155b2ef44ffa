# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/193012"
# op = "prod"
# workaround = "Take the product in float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the mixed derivative is inf"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# ///
"""The second derivative of prod divides by a small factor before it multiplies by it, and so overflows float16."""

import sys

import torch


def differentiate_twice(dtype, device):
    factors = torch.tensor([1 / 64, 1.0], dtype=dtype, device=device, requires_grad=True)
    try:
        product = factors.prod()
    except RuntimeError:  # no float16 kernel
        sys.exit(77)
    (slopes,) = torch.autograd.grad(2048 * product, factors, create_graph=True)
    got = torch.autograd.grad(slopes[0], factors)[0][1].item()
    assert got == 2048, f"the mixed derivative is {got}, but should be 2048"


def trigger(device):
    differentiate_twice(torch.float16, device)


def control(device):
    differentiate_twice(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
