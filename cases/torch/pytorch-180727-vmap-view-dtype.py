# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/180727"
# op = "view_dtype"
# kind = "bug"
# workaround = "Take the view outside vmap."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Batching rule not implemented for aten::view.dtype"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""vmap refuses a view as another dtype, although each row can be viewed that way."""

import sys

import torch


def bits(batched, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    got = batched(torch.tensor([[1.0], [2.0]], device=device)).tolist()
    assert got == [[0x3F800000], [0x40000000]], f"the bits are {got}"


def trigger(device):
    bits(lambda rows: torch.func.vmap(lambda row: row.view(torch.int32) + 0)(rows), device)


def control(device):
    bits(lambda rows: torch.func.vmap(lambda row: row + 0)(rows.view(torch.int32)), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
