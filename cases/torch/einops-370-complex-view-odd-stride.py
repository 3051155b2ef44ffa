# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/arogozhnikov/einops/issues/370"
# op = "view_as_complex"
# kind = "bug"
# workaround = "Copy the tensor with .clone(memory_format=torch.contiguous_format)."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Tensor must have a stride divisible by 2 for all but last dimension"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""view_as_complex refuses a contiguous tensor over the odd stride of a size-1 dimension, which is never used.

A transpose leaves such a stride, as einops.rearrange can, and contiguous() does not reset it.
"""

import sys

import torch


def view(unused_stride, device):
    if not hasattr(torch, "view_as_complex"):
        sys.exit(77)
    pairs = torch.arange(4.0, device=device).as_strided((2, 1, 2), (2, unused_stride, 1)).contiguous()
    got = torch.view_as_complex(pairs).flatten().tolist()
    assert got == [1j, 2 + 3j], f"as complex numbers, [0, 1, 2, 3] is {got}"


def trigger(device):
    view(1, device)


def control(device):
    view(2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
