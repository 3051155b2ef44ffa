# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/170798"
# op = "pad"
# cause = { stage = "forward", dtype = "int64", parameter = "value" }
# kind = "bug"
# workaround = "Call torch.constant_pad_nd, which takes the value as an integer."
# symptom = { outcome = "wrong-result", patterns = ["padding with 1152921504606846979 wrote 1152921504606846976"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""pad passes its fill value as a float64, so a large int64 value silently loses its last bits."""

import torch
import torch.nn.functional as F


def extend(pad, device):
    marker = 2**60 + 3
    got = pad(torch.tensor([7], device=device), (0, 1), value=marker)[-1].item()
    assert got == marker, f"padding with {marker} wrote {got}"


def trigger(device):
    extend(F.pad, device)


def control(device):
    extend(torch.constant_pad_nd, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
