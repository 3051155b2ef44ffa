# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/103956"
# op = "sum"
# cause = { stage = "forward", dtype = "bfloat16", layout.x = "gapped", long = true }
# kind = "bug"
# workaround = "Call .contiguous() before summing."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["2100 ones add up to \\d+"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""The sum of a bfloat16 view whose axes cannot be merged rounds each partial sum to bfloat16, and stalls."""

import sys

import torch


def add_up(lay_out, device):
    try:
        ones = torch.ones(700, 4, device=device).to(torch.bfloat16)[:, :3]
        ones[0].sum()
    except (AttributeError, RuntimeError):
        sys.exit(77)
    got = lay_out(ones).sum().item()
    assert abs(got - 2100) <= 32, f"2100 ones add up to {got}"


def trigger(device):
    add_up(lambda ones: ones, device)


def control(device):
    add_up(lambda ones: ones.contiguous(), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
