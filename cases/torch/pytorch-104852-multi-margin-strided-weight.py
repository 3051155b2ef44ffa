# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/104852"
# op = "multi_margin_loss"
# cause = { stage = "forward", layout.weight = "gapped" }
# workaround = "Call .contiguous() on the weights."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the loss is 50"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1"], ok = ["1.2.0", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""The CPU's multi_margin_loss reads strided class weights as if they were contiguous."""

import torch
import torch.nn.functional as F


def score(weight):
    scores, label = torch.zeros(1, 2, device=weight.device), torch.tensor([1], device=weight.device)
    got = F.multi_margin_loss(scores, label, weight=weight).item()  # the label's weight, over the number of classes
    assert got == 3, f"the loss is {got}, but should be 3"


def trigger(device):
    score(torch.tensor([1.0, 100.0, 6.0], device=device)[::2])


def control(device):
    score(torch.tensor([1.0, 6.0], device=device))


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
