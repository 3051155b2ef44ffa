# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/43723"
# op = "embedding_bag"
# cause = { stage = "forward", layout.weight = "gapped" }
# kind = "bug"
# workaround = "Call .contiguous() on the table."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["row 1 is \\[-99.0, 3.0\\]"] }
# observed.cpu = { reproduced = ["1.2.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""The float32 fast path of embedding_bag reads a column-sliced table as if its rows were packed."""

import torch
import torch.nn.functional as F


def look_up(row_stride, device):
    table = torch.full((2, row_stride), -99.0, device=device)[:, :2]
    table.copy_(torch.tensor([[1.0, 2.0], [3.0, 4.0]]))
    rows = torch.tensor([[1]], device=device)
    row = F.embedding_bag(rows, table, mode="sum")[0].tolist()
    assert row == [3.0, 4.0], f"row 1 is {row}, but should be [3.0, 4.0]"


def trigger(device):
    look_up(3, device)


def control(device):
    look_up(2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
