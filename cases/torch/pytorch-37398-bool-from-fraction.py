# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/37398"
# op = "tensor"
# kind = "bug"
# workaround = "Build a float tensor, and compare it with 0."
# symptom = { outcome = "wrong-result", patterns = ["\\[0.25, 0.0\\] as bool is \\[False, False\\]"] }
# observed.cpu = { reproduced = ["1.2.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""torch.tensor converts Python floats to bool by way of an integer, so a fraction becomes False."""

import torch


def to_bool(value, device):
    got = torch.tensor([value, 0.0], dtype=torch.bool, device=device).tolist()
    assert got == [True, False], f"[{value}, 0.0] as bool is {got}"


def trigger(device):
    to_bool(0.25, device)


def control(device):
    to_bool(1.25, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
