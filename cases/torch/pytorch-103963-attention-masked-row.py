# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/103963"
# op = "scaled_dot_product_attention"
# workaround = "Let each query attend to at least one key, and discard the padded rows."
# symptom = { outcome = "wrong-result", patterns = ["a row is NaN"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""scaled_dot_product_attention gives NaN for a query whose keys are all masked."""

import sys

import torch
import torch.nn.functional as F


def attend(last_row, device):
    if not hasattr(F, "scaled_dot_product_attention"):
        sys.exit(77)
    x = torch.ones(1, 1, 2, 2, device=device)
    mask = torch.tensor([[True, False], last_row], device=device)
    assert not F.scaled_dot_product_attention(x, x, x, attn_mask=mask).isnan().any(), "a row is NaN"


def trigger(device):
    attend([False, False], device)


def control(device):
    attend([True, False], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
