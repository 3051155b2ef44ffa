# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/48401"
# op = "add"
# cause = { stage = "forward", form = "in-place", layout.other = "permuted", shared = "other" }
# kind = "bug"
# workaround = "Write matrix = matrix + matrix.t()."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the sum is \\[\\[2.0, 5.0\\], \\[8.0, 8.0\\]\\]"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1"], ok = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""Adding a matrix's own transpose in place reads elements that were already overwritten.

The overlap check takes two views of the same memory for the same tensor, although their strides differ.
"""

import torch


def symmetrise(shared, device):
    matrix = torch.tensor([[1.0, 2.0], [3.0, 4.0]], device=device)
    other = (matrix if shared else matrix.clone()).t()
    try:
        matrix.add_(other)
    except RuntimeError as error:
        if shared and "single memory location" in str(error):
            return  # refusing the overlap is right
        raise
    got, want = matrix.tolist(), [[2.0, 5.0], [5.0, 8.0]]
    assert got == want, f"the sum is {got}, but should be {want}"


def trigger(device):
    symmetrise(True, device)


def control(device):
    symmetrise(False, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
