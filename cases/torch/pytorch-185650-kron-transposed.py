# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/185650"
# op = "kron"
# kind = "bug"
# workaround = "Call .contiguous() on both operands."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["view size is not compatible with input tensor's size and stride"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""kron fails with an error about view when one of its operands is transposed."""

import sys

import torch


def multiply(pack, device):
    if not hasattr(torch, "kron"):
        sys.exit(77)
    left = torch.tensor([[1.0, 0.0], [0.0, 10.0]], device=device)
    right = torch.tensor([[1.0, 3.0], [2.0, 4.0]], device=device).t()
    got = torch.kron(left, right.contiguous() if pack else right).tolist()
    assert got == [[1, 2, 0, 0], [3, 4, 0, 0], [0, 0, 10, 20], [0, 0, 30, 40]], f"the product is {got}"


def trigger(device):
    multiply(False, device)


def control(device):
    multiply(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
