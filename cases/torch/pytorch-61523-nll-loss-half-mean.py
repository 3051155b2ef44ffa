# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/61523"
# op = "nll_loss"
# workaround = "Compute the loss in float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the mean loss is inf"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# ///
"""In float16, nll_loss sums before it divides, so the mean over tens of thousands of rows is infinite."""

import torch
import torch.nn.functional as F


def mean_loss(rows, device):
    scores = torch.full((rows, 1), -2.0, device=device).half()
    loss = F.nll_loss(scores, torch.zeros(rows, dtype=torch.int64, device=device)).item()
    assert loss == 2, f"the mean loss is {loss}, but should be 2"


def trigger(device):
    mean_loss(40_000, device)


def control(device):
    mean_loss(400, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
