# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/165987"
# op = "tril"
# cause = { stage = "forward", form = "in-place", layout.x = "repeated" }
# kind = "bug"
# workaround = "Use tril(), which returns a new tensor."
# symptom = { outcome = "wrong-result", patterns = ["tril_ left the last row as \\[1.0, 0.0\\]"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""tril_ does not check whether its target overlaps itself, so on an expanded matrix it zeroes elements it must keep."""

import torch


def keep_lower(matrix):
    try:
        matrix.tril_()
    except RuntimeError as error:
        if 0 in matrix.stride() and "single memory location" in str(error):
            return  # refusing the overlap is right
        raise
    row = matrix[1].tolist()
    assert row == [1.0, 2.0], f"tril_ left the last row as {row}, but should leave [1.0, 2.0]"


def trigger(device):
    keep_lower(torch.tensor([1.0, 2.0], device=device).expand(2, 2))


def control(device):
    keep_lower(torch.tensor([1.0, 2.0], device=device).repeat(2, 1))


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
