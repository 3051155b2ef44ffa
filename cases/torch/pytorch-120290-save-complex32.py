# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/120290"
# op = "save"
# kind = "bug"
# workaround = "Convert the tensor to complex64 before saving it."
# symptom = { outcome = "exception", type = "KeyError", patterns = ["torch.complex32"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""torch.save has no storage type for complex32, and raises a KeyError."""

import io
import sys

import torch


def round_trip(name, device):
    if not hasattr(torch, "chalf"):
        sys.exit(77)
    file = io.BytesIO()
    torch.save(torch.tensor([1.5 - 2j], device=device).to(getattr(torch, name)), file)
    file.seek(0)
    got = torch.load(file).to(torch.complex64).item()
    assert got == 1.5 - 2j, f"1.5-2j was loaded as {got}"


def trigger(device):
    round_trip("complex32", device)


def control(device):
    round_trip("complex64", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
