# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/194626"
# op = "Categorical"
# kind = "bug"
# workaround = "Pass validate_args=False."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["cannot reshape tensor of 0 elements into shape \\[0, -1\\]"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Categorical fails on an empty batch, because checking its arguments reshapes them with an ambiguous -1."""

import torch


def build(validate, device):
    logits = torch.zeros(0, 3, device=device)
    got = tuple(torch.distributions.Categorical(logits=logits, validate_args=validate).entropy().shape)
    assert got == (0,), f"the entropy of an empty batch has the shape {got}"


def trigger(device):
    build(True, device)


def control(device):
    build(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
