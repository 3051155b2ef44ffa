# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/kornia/kornia/issues/4021"
# op = "normalize"
# cause = { stage = "forward", dtype = "float16", zeros = true }
# kind = "bug"
# workaround = "Normalise in float32, and cast the result back."
# symptom = { outcome = "wrong-result", patterns = ["the zero vector normalises to \\[nan, nan, nan\\]"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""The default eps of normalize rounds to 0 in float16, so a zero vector becomes NaN."""

import sys

import torch
import torch.nn.functional as F


def normalise(dtype, device):
    try:
        got = F.normalize(torch.zeros(3, device=device).to(dtype), dim=0).tolist()
    except RuntimeError as error:
        if "not implemented for 'Half'" in str(error):
            sys.exit(77)
        raise
    assert got == [0, 0, 0], f"the zero vector normalises to {got}"


def trigger(device):
    normalise(torch.float16, device)


def control(device):
    normalise(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
