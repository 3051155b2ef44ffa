# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/107876"
# op = "gelu"
# cause = { stage = "backward", layout.gradient = "permuted" }
# workaround = "Make the incoming gradient contiguous."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1"], ok = ["1.2.0", "1.7.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""In float32, the backward pass of gelu does not write its result when the incoming gradient is transposed."""

import torch
import torch.nn.functional as F


def differentiate(transposed, device):
    x = torch.full((2, 3), 20.0, device=device, requires_grad=True)  # the slope is 1 here
    incoming = torch.arange(1.0, 7.0, device=device)
    incoming = incoming.view(3, 2).t() if transposed else incoming.view(2, 3)
    F.gelu(x).backward(incoming)
    assert torch.allclose(x.grad, incoming), f"the gradient is {x.grad.tolist()}, but should be {incoming.tolist()}"


def trigger(device):
    differentiate(True, device)


def control(device):
    differentiate(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
