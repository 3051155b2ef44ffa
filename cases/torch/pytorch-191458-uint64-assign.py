# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/191458"
# op = "setitem"
# kind = "bug"
# workaround = "Wrap the number in a uint64 tensor before assigning it."
# symptom = { outcome = "exception", type = ["RuntimeError", "ValueError"], patterns = ["Overflow when unpacking long"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Assigning a Python integer to an element of a uint64 tensor is refused if it does not also fit int64."""

import sys

import torch


def assign(wrapped, device):
    if not hasattr(torch, "uint64"):
        sys.exit(77)
    digest = 2**64 - 59
    slots = torch.zeros(2, dtype=torch.uint64, device=device)
    slots[1] = torch.tensor(digest, dtype=torch.uint64, device=device) if wrapped else digest
    assert slots.tolist() == [0, digest], f"assigning {digest} gave {slots.tolist()}"


def trigger(device):
    assign(False, device)


def control(device):
    assign(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
