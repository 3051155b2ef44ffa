# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/129093"
# op = "gather"
# cause = { stage = "forward", layout.index = "repeated" }
# workaround = "Call .contiguous() on the index."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the picked rows are"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1"], ok = ["1.2.0", "1.7.1", "1.12.1", "2.8.0", "2.16.0"] }
# ///
"""A fast path of gather mistakes an index that is expanded along its last axis for one expanded along two axes."""

import torch


def pick(pack, device):
    table = torch.arange(128.0, device=device).view(2, 16, 4)
    rows = [0, 1] * 8
    index = torch.tensor(rows, device=device).as_strided((1, 16, 4), (1, 1, 0))
    picked = torch.gather(table, 0, index.contiguous() if pack else index)
    got = [int(value) // 64 for value in picked[0, :, 0].tolist()]
    assert got == rows, f"the picked rows are {got}, but should be {rows}"


def trigger(device):
    pick(False, device)


def control(device):
    pick(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
