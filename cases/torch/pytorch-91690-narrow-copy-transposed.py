# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/91690"
# op = "narrow_copy"
# cause = { stage = "forward", layout.x = "permuted" }
# kind = "bug"
# workaround = "Call .contiguous() on the input."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the copy is \\[\\[1, 5, 4\\], \\[3, 2, 6\\]\\]"] }
# observed.cpu = { reproduced = ["1.12.1"], ok = ["1.2.0", "1.7.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""On the CPU, narrow_copy of a transposed matrix puts the elements in the wrong places."""

import torch


def copy(pack, device):
    matrix = torch.tensor([[1, 2], [3, 4], [5, 6]], device=device).t()
    got = (matrix.contiguous() if pack else matrix).narrow_copy(1, 0, 3).tolist()
    assert got == [[1, 3, 5], [2, 4, 6]], f"the copy is {got}, but should be [[1, 3, 5], [2, 4, 6]]"


def trigger(device):
    copy(False, device)


def control(device):
    copy(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
