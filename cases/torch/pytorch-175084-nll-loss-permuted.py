# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/175084"
# op = "nll_loss"
# kind = "bug"
# workaround = "Call .contiguous() on the input after permuting it."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["grad_input must be contiguous"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""The backward pass of nll_loss fails for a 4-d input that was permuted from class-last order.

It allocates the gradient with the input's strides, and then requires it to be contiguous.
"""

import torch
import torch.nn.functional as F


def backward(scores):
    labels = torch.ones(2, 3, 5, dtype=torch.int64, device=scores.device)
    scores.requires_grad_()
    F.nll_loss(scores, labels, reduction="sum").backward()
    got = scores.grad.sum((0, 2, 3)).tolist()
    assert got == [0, -30, 0, 0], f"by class, the gradient adds up to {got}"


def trigger(device):
    backward(torch.zeros(2, 3, 5, 4, device=device).permute(0, 3, 1, 2))


def control(device):
    backward(torch.zeros(2, 4, 3, 5, device=device))


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
