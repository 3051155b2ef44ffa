# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/57534"
# op = "view_as_complex"
# kind = "misuse"
# workaround = "Call .clone() first; .contiguous() keeps the offset."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Tensor must have a storage_offset divisible by 2"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""view_as_complex refuses a contiguous slice that starts at an odd position in its storage.

A complex view counts its offset in whole pairs, so it cannot start there.
"""

import sys

import torch


def view(copy, device):
    if not hasattr(torch, "view_as_complex"):
        sys.exit(77)
    pairs = torch.arange(5.0, device=device)[1:].view(2, 2).contiguous()
    got = torch.view_as_complex(pairs.clone() if copy else pairs).tolist()
    assert got == [1 + 2j, 3 + 4j], f"as complex numbers, [1, 2, 3, 4] is {got}"


def trigger(device):
    view(False, device)


def control(device):
    view(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
