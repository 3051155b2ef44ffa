# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/135359"
# op = "binary_cross_entropy_with_logits"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Clamp the logits to a finite range, for a large finite loss."
# symptom = { outcome = "wrong-result", patterns = ["the loss is nan"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""binary_cross_entropy_with_logits subtracts infinities for a logit of -inf, and gives NaN, although +inf works."""

import math

import torch
import torch.nn.functional as F


def score(logit, device):
    logits, targets = torch.tensor([logit], device=device), torch.tensor([0.5], device=device)
    got = F.binary_cross_entropy_with_logits(logits, targets).item()  # this target makes both signs alike
    assert got == math.inf, f"the loss is {got}, but should be inf"


def trigger(device):
    score(-math.inf, device)


def control(device):
    score(math.inf, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
