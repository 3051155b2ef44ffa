# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/107702"
# op = "clamp"
# cause = { stage = "forward", dtype = "uint8", parameter = "min" }
# kind = "bug"
# workaround = "Keep the bounds within the dtype's range."
# symptom = { outcome = "wrong-result", patterns = ["0 and 90 became \\[156, 156\\]"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""clamp on uint8 wraps a negative lower bound round, and so raises values that were already above it."""

import torch


def clamp(bound, device):
    try:
        got = torch.tensor([0, 90], dtype=torch.uint8, device=device).clamp(min=bound).tolist()
    except RuntimeError as error:
        if bound < 0 and "overflow" in str(error):
            return  # refusing is right too
        raise
    assert got == [0, 90], f"0 and 90 became {got}"


def trigger(device):
    clamp(-100, device)


def control(device):
    clamp(0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
