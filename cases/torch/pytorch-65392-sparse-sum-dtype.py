# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/65392"
# op = "sparse_sum"
# cause = { stage = "forward", dtype = "integer", parameter = ["dim", "dtype"] }
# kind = "bug"
# workaround = "Sum the dense tensor, or cast the result."
# symptom = { outcome = "wrong-result", patterns = ["the sum is torch.int64"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""sparse.sum ignores an explicit integer dtype when dim names every axis."""

import torch


def add_up(summed, device):
    got = summed(torch.tensor([[0, 4], [7, 0]], dtype=torch.int32, device=device).to_sparse())
    assert got.dtype == torch.int32, f"the sum is {got.dtype}"
    assert got.item() == 11, f"the value is {got.item()}"


def trigger(device):
    add_up(lambda sparse: torch.sparse.sum(sparse, dim=(0, 1), dtype=torch.int32), device)


def control(device):
    add_up(lambda sparse: torch.sum(sparse.to_dense(), dim=(0, 1), dtype=torch.int32), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
