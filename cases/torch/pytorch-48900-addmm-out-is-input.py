# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/48900"
# op = "addmm"
# cause = { stage = "forward", form = "out", shared = "out" }
# kind = "bug"
# workaround = "Give out= a tensor of its own."
# symptom = { outcome = "wrong-result", patterns = ["the result is \\[\\["] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""addmm silently gives wrong values when out= is also its first matrix."""

import torch


def multiply(shared, device):
    left = torch.arange(1.0, 5.0, device=device).reshape(2, 2)
    right, offset = left.flip(0), torch.full((2, 2), 0.5, device=device)
    target = left if shared else left.clone()
    try:
        torch.addmm(offset, left, right, out=target)
    except RuntimeError as error:
        if shared and "memory" in str(error):
            return  # refusing the overlap is right too
        raise
    assert target.tolist() == [[5.5, 8.5], [13.5, 20.5]], f"the result is {target.tolist()}"


def trigger(device):
    multiply(True, device)


def control(device):
    multiply(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
