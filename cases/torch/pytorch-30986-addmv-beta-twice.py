# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/30986"
# op = "addmv"
# cause = { stage = "forward", dtype = "integer", empty = true, parameter = "beta" }
# kind = "bug"
# workaround = "Write beta * base + matrix.mv(vector)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["5 \\* \\[1, 2\\] is \\[25, 50\\]"] }
# observed.cpu = { reproduced = ["1.2.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""When the inner dimension is empty, the addmv kernel for dtypes that BLAS lacks applies beta twice."""

import torch


def scale(dtype, device):
    base = torch.tensor([1, 2], dtype=dtype, device=device)
    matrix, vector = base.new_zeros(2, 0), base.new_zeros(0)
    got = torch.addmv(base, matrix, vector, beta=5).tolist()
    assert got == [5, 10], f"5 * [1, 2] is {got}"


def trigger(device):
    scale(torch.int64, device)


def control(device):
    scale(torch.float64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
