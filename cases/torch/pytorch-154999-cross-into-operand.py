# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/154999"
# op = "cross"
# cause = { stage = "forward", form = "out", shared = "out" }
# kind = "bug"
# workaround = "Give out= a tensor of its own."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the cross product is \\[-1\\.0, 19\\.0, -81\\.0\\]"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"] }
# ///
"""With out= set to its first operand, cross reads components that it has already overwritten."""

import torch


def multiply(shared, device):
    left, right = torch.tensor([1.0, 2.0, 3.0], device=device), torch.tensor([4.0, 5.0, 7.0], device=device)
    target = left if shared else left.clone()
    try:
        torch.cross(left, right, dim=0, out=target)
    except RuntimeError as error:
        if shared and "single memory location" in str(error):
            return  # refusing is right
        raise
    got = target.tolist()
    assert got == [-1, 5, -3], f"the cross product is {got}, but should be [-1, 5, -3]"


def trigger(device):
    multiply(True, device)


def control(device):
    multiply(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
