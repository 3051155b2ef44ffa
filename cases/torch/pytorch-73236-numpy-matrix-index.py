# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/73236"
# op = "getitem"
# workaround = "Convert the index with torch.from_numpy."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the shape is \\(3,\\)"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"] }
# ///
"""A NumPy index matrix with fewer than 32 rows is read as one index for each axis, unlike a longer one."""

import numpy as np
import torch


def look_up(rows, device):
    table = torch.ones(4, 6, device=device)
    got = tuple(table[np.zeros((rows, 3), dtype=np.int64)].shape)
    assert got == (rows, 3, 6), f"the shape is {got}, but should be {(rows, 3, 6)}"


def trigger(device):
    look_up(2, device)


def control(device):
    look_up(32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
