# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/188900"
# op = "mul"
# kind = "bug"
# workaround = "Expand the operand to the full shape before making it sparse."
# symptom = { outcome = "wrong-result", patterns = ["the product is \\[\\[2.0, 0.0, 0.0\\], \\[5.0, 0.0, 0.0\\]\\]"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Multiplying a sparse column by a dense matrix does not broadcast the column, so all other columns come out as 0."""

import sys

import torch


def multiply(width, device):
    try:
        torch.ones(1).to_sparse() * torch.ones(1)
    except RuntimeError:  # no product of a sparse and a dense tensor
        sys.exit(77)
    factors = torch.tensor([[2.0], [5.0]], device=device).repeat(1, width).to_sparse()
    table = torch.tensor([[1.0, 2.0, 3.0], [1.0, 2.0, 3.0]], device=device)
    got = (factors * table).to_dense().tolist()
    assert got == [[2, 4, 6], [5, 10, 15]], f"the product is {got}"


def trigger(device):
    multiply(1, device)


def control(device):
    multiply(3, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
