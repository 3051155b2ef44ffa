# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/192617"
# op = "linear"
# kind = "bug"
# workaround = "Cast the bias to the dtype of autocast."
# symptom = { outcome = "wrong-result", patterns = ["vmap gives torch.float32, and the plain call torch.bfloat16"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Under vmap, autocast misses the bias of linear, whose addition promotes the result back to float32."""

import sys

import torch
import torch.nn.functional as F


def project(bias_dtype, device):
    if not hasattr(torch, "func"):
        sys.exit(77)
    rows, weight = torch.ones(4, 3, device=device), torch.ones(2, 3, device=device)
    bias = torch.ones(2, dtype=bias_dtype, device=device)
    with torch.autocast(device, dtype=torch.bfloat16):
        want = F.linear(rows, weight, bias)
        got = torch.func.vmap(lambda row: F.linear(row, weight, bias))(rows)
    assert got.dtype == want.dtype, f"vmap gives {got.dtype}, and the plain call {want.dtype}"
    assert torch.equal(got, want), "the values differ"


def trigger(device):
    project(torch.float32, device)


def control(device):
    project(torch.bfloat16, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
