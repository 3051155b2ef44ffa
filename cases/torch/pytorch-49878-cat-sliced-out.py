# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/49878"
# op = "cat"
# cause = { stage = "forward", form = "out", layout.out = "gapped" }
# workaround = "Give out= a contiguous tensor."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the table is \\[\\[1\\.0, 2\\.0, 3\\.0, 4\\.0\\]"] }
# observed.cpu = { reproduced = ["1.7.1"], ok = ["1.2.0", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""cat makes the strides of out= contiguous, so it fills the wrong elements of the tensor that out= is a slice of."""

import torch


def join(spare, device):
    table = torch.zeros(2, 2 + spare, device=device)
    left, right = torch.tensor([[[1.0], [3.0]], [[2.0], [4.0]]], device=device)
    torch.cat([left, right], 1, out=table[:, :2])
    want = [[1, 2] + [0] * spare, [3, 4] + [0] * spare]
    assert table.tolist() == want, f"the table is {table.tolist()}, but should be {want}"


def trigger(device):
    join(2, device)


def control(device):
    join(0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
