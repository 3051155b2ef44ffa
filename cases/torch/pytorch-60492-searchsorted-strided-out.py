# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/60492"
# op = "searchsorted"
# cause = { stage = "forward", form = "out", layout.out = "gapped" }
# workaround = "Call searchsorted without out=, and copy_ the result."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the places are \\[1, 3, -1\\]"] }
# observed.cpu = { reproduced = ["1.7.1"], ok = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""searchsorted ignores the strides of out=, and writes as if it were contiguous."""

import sys

import torch


def place(stride, device):
    if not hasattr(torch, "searchsorted"):
        sys.exit(77)
    edges = torch.tensor([10.0, 20.0, 30.0], device=device)
    places = torch.full((3 * stride,), -1, dtype=torch.int64, device=device)[::stride]
    torch.searchsorted(edges, edges + 5, out=places)
    got = places.tolist()
    assert got == [1, 2, 3], f"the places are {got}, but should be [1, 2, 3]"


def trigger(device):
    place(2, device)


def control(device):
    place(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
