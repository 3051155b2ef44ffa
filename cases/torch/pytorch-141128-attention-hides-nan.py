# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/141128"
# op = "scaled_dot_product_attention"
# cause = { stage = "forward", nonfinite = true, shape = true }
# workaround = "Select the math backend with sdpa_kernel(SDPBackend.MATH)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the output is \\[0.0"] }
# observed.cpu = { reproduced = ["2.8.0", "2.16.0"], ok = ["2.0.1", "2.4.1"], unsupported = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""With only a few keys, the CPU flash-attention kernel takes a row of NaN scores for a masked one, and returns zeros.

The report's 16 keys give NaN again in 2.8.0; a row that is too short to fill a vector still does not.
"""

import math
import sys

import torch
import torch.nn.functional as F


def attend(length, device):
    if not hasattr(F, "scaled_dot_product_attention"):
        sys.exit(77)
    query, keys = torch.full((1, 1, 1, 2), math.nan, device=device), torch.ones(1, 1, length, 2, device=device)
    got = F.scaled_dot_product_attention(query, keys, keys).flatten().tolist()
    assert all(map(math.isnan, got)), f"the output is {got}, but should be NaN, as the query is"


def trigger(device):
    attend(3, device)


def control(device):
    attend(64, device)  # fills whole vectors of any width


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
