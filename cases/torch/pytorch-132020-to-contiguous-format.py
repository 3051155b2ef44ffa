# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/132020"
# op = "to"
# cause = { stage = "forward", layout.x = "repeated", parameter = "memory_format" }
# kind = "bug"
# workaround = "Pass copy=True as well."
# symptom = { outcome = "wrong-result", patterns = ["asked for contiguous_format, the strides are \\(0, 1\\)"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""to(memory_format=torch.contiguous_format) hands back an expanded tensor as it is, still not contiguous."""

import sys

import torch


def pack(copy, device):
    rows = torch.arange(3.0, device=device).expand(2, 3)
    try:
        packed = rows.to(torch.float32, copy=copy, memory_format=torch.contiguous_format)
    except TypeError as error:
        if "memory_format" in str(error):
            sys.exit(77)
        raise
    assert packed.stride() == (3, 1), f"asked for contiguous_format, the strides are {packed.stride()}"


def trigger(device):
    pack(False, device)


def control(device):
    pack(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
