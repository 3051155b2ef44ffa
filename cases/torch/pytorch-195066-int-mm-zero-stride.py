# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/195066"
# op = "_int_mm"
# cause = { stage = "forward", dtype = "int8", layout.x = "unit" }
# kind = "bug"
# workaround = "Reset the stride with row.flatten().unsqueeze(0), or set torch.backends.mkldnn.enabled = False."
# devices = ["cpu"]
# cpu-flags = ["avx512_vnni"]
# symptom = { outcome = "wrong-result", patterns = ["the product holds \\[-99\\],"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"] }
# ///
"""_int_mm leaves its output unwritten when the single row of its first operand has a stride of 0.

It passes that stride to oneDNN as the leading dimension, and ignores the refusal.
"""

import sys

import torch


def multiply(row_stride, device):
    try:
        int_mm = torch._int_mm
    except AttributeError:
        sys.exit(77)
    row = torch.ones(64, dtype=torch.int8, device=device).as_strided((1, 64), (row_stride, 1))
    matrix = torch.full((64, 32), 2, dtype=torch.int8, device=device)
    target = torch.full((1, 32), -99, dtype=torch.int32, device=device)
    try:
        int_mm(row, matrix, out=target)
    except NotImplementedError as error:
        if "'CPU' backend" in str(error):
            sys.exit(77)
        raise
    got = target.unique().tolist()
    assert got == [128], f"the product holds {got}, but should hold only 128"


def trigger(device):
    multiply(0, device)


def control(device):
    multiply(64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
