# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/191965"
# op = "embedding_bag"
# workaround = "Cut the indices off at the last offset."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the mean of the bag is 2.0"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""With include_last_offset, the mean of embedding_bag counts indices past the last offset, which its sum leaves out."""

import sys

import torch
import torch.nn.functional as F


def average(indices, device):
    if "include_last_offset" not in F.embedding_bag.__code__.co_varnames:
        sys.exit(77)
    table = torch.tensor([[2.0], [4.0], [30.0]], device=device)
    indices, offsets = torch.tensor(indices, device=device), torch.tensor([0, 2], device=device)
    try:
        got = F.embedding_bag(indices, table, offsets, mode="mean", include_last_offset=True).item()
    except RuntimeError:
        if len(indices) == 2:
            raise
        return  # refusing the spare index is a right answer
    assert got == 3, f"the mean of the bag is {got}, but should be 3"


def trigger(device):
    average([0, 1, 2], device)


def control(device):
    average([0, 1], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
