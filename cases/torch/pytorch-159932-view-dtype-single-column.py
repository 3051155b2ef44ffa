# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/159932"
# op = "view"
# kind = "misuse"
# workaround = "Copy the tensor with .clone(memory_format=torch.contiguous_format)."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["self\\.stride\\(-1\\) must be 1 to view \\w+ as \\w+"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Viewing a contiguous column as a narrower dtype is refused over the stride of its last dimension, of size 1.

view requires that stride to be 1. A transpose leaves another, and contiguous() does not reset it.
"""

import sys

import torch


def split(copy, device):
    try:
        torch.zeros(1, dtype=torch.int16).view(torch.uint8)
    except (TypeError, RuntimeError):
        sys.exit(77)
    column = torch.tensor([[0x0101, 0x0202, 0x0303]], dtype=torch.int16, device=device).t().contiguous()
    if copy:
        column = column.clone(memory_format=torch.contiguous_format)
    got = column.view(torch.uint8).tolist()
    assert got == [[1, 1], [2, 2], [3, 3]], f"the bytes are {got}"


def trigger(device):
    split(False, device)


def control(device):
    split(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
