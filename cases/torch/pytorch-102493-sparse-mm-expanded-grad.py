# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/102493"
# op = "sparse.mm"
# cause = { stage = "backward", layout.gradient = "repeated" }
# kind = "bug"
# workaround = "Make the incoming gradient contiguous, as multiplying the product's values by 1 before summing them does."
# symptom = { outcome = "wrong-result", patterns = ["the gradient is \\[1.0, 7.0, 7.0\\]"] }
# observed.cpu = { reproduced = ["2.0.1"], ok = ["1.12.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""The backward pass of a product of two sparse matrices reads an expanded gradient as if it were contiguous.

The report gets such a gradient from a sum. Here it is expanded by hand, so that the memory after it is known.
"""

import sys

import torch


def backward(finish, device):
    if not hasattr(torch, "_sparse_sparse_matmul"):
        sys.exit(77)
    left = torch.eye(3, device=device).to_sparse().requires_grad_()
    right = torch.eye(3, device=device).to_sparse()
    ones = torch.tensor([1.0, 7.0, 7.0], device=device)[:1].expand(3)
    finish(torch.sparse.mm(left, right).coalesce().values()).backward(ones)
    got = left.grad.to_dense().diagonal().tolist()
    assert got == [1, 1, 1], f"the gradient is {got}"


def trigger(device):
    backward(lambda values: values, device)


def control(device):
    backward(lambda values: values * 1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
