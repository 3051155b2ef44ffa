# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/162482"
# op = "_sparse_broadcast_to"
# workaround = "Call .coalesce() before broadcasting."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the coalesced values are \\[3\\.0, 3\\.0, 4\\.0, 4\\.0\\]"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""Broadcasting an uncoalesced sparse scalar marks the result as coalesced, so coalesce() never adds its duplicates."""

import sys

import torch


def broadcast(shape, device):
    if not hasattr(torch, "_sparse_broadcast_to"):
        sys.exit(77)
    indices = torch.zeros(len(shape), 2, dtype=torch.int64)
    seven = torch.sparse_coo_tensor(indices, [3.0, 4.0], shape, device=device)
    got = sorted(torch._sparse_broadcast_to(seven, (2,)).coalesce().values().tolist())
    assert got == [7, 7], f"the coalesced values are {got}, but should be [7, 7]"


def trigger(device):
    broadcast((), device)


def control(device):
    broadcast((1,), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
