# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/85791"
# op = "cross_entropy"
# cause = { stage = "forward", dtype = "float16", values = true, long = true }
# kind = "bug"
# workaround = "Call .float() on the logits."
# symptom = { outcome = "wrong-result", patterns = ["4096 losses of 32 have a mean of inf"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""The mean of a float16 cross_entropy over a batch of sequences is inf once the sum of the losses exceeds 65504."""

import sys

import torch
import torch.nn.functional as F


def mean_loss(dtype, device):
    logits = torch.zeros(2, 2, 2048, device=device)
    logits[:, 1] = 32
    labels = torch.zeros(2, 2048, dtype=torch.int64, device=device)
    try:
        got = F.cross_entropy(logits.to(dtype), labels).item()
    except RuntimeError as error:
        if "not implemented for 'Half'" in str(error):
            sys.exit(77)
        raise
    assert abs(got - 32) < 0.1, f"4096 losses of 32 have a mean of {got}"


def trigger(device):
    mean_loss(torch.float16, device)


def control(device):
    mean_loss(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
