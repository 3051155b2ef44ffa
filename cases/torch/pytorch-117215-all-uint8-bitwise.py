# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/117215"
# op = "all"
# cause = { stage = "forward", dtype = "uint8", long = true, values = true }
# workaround = "Call .bool() first."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the number of true columns is 0,"] }
# observed.cpu = { reproduced = ["2.0.1"], ok = ["1.2.0", "1.7.1", "1.12.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""Over the rows of a wide uint8 tensor, all takes the bitwise and, so a column of 1 and 2 counts as false."""

import torch


def count(dtype, device):
    rows = torch.tensor([[1], [2]], device=device).repeat(1, 1024).to(dtype)
    got = rows.all(0).sum().item()
    assert got == 1024, f"the number of true columns is {got}, but should be 1024"


def trigger(device):
    count(torch.uint8, device)


def control(device):
    count(torch.bool, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
