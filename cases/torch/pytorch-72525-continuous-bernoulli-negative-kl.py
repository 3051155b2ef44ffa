# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/72525"
# op = "kl_divergence"
# workaround = "Make both distributions from probs=logits.sigmoid(), which clamps extreme ones consistently."
# symptom = { outcome = "wrong-result", patterns = ["the divergence is -"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""kl_divergence of two ContinuousBernoullis mixes clamped probabilities with unclamped logits, and can be negative."""

import sys

import torch
from torch import distributions


def diverge(logit, device):
    if not hasattr(distributions, "ContinuousBernoulli"):
        sys.exit(77)
    first, second = (distributions.ContinuousBernoulli(logits=torch.tensor(x, device=device)) for x in (logit, 1.0))
    got = distributions.kl_divergence(first, second).item()
    assert got > 0, f"the divergence is {got}, but should be positive"


def trigger(device):
    diverge(-200.0, device)


def control(device):
    diverge(-2.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
