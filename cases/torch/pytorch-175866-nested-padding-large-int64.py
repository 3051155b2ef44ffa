# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/175866"
# op = "to_padded_tensor"
# cause = { stage = "forward", dtype = "int64", parameter = "padding" }
# workaround = "Pad the rows with torch.constant_pad_nd, and stack them."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the padding is 1152921504606846976"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""to_padded_tensor takes its padding as a float64, so a large int64 padding loses its last bits."""

import sys

import torch


def pad(marker, device):
    try:
        from torch.nested import nested_tensor, to_padded_tensor
    except ImportError:
        sys.exit(77)
    rows = nested_tensor([torch.tensor([4, 5]), torch.tensor([6])], device=device)
    got = to_padded_tensor(rows, marker)[1, 1].item()
    assert got == marker, f"the padding is {got}, but should be {marker}"


def trigger(device):
    pad(2**60 + 5, device)


def control(device):
    pad(2**50 + 5, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
