# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/160064"
# op = "MultiheadAttention"
# workaround = "Pass need_weights=False, or leave each head at least one key."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the output is \\[nan"] }
# observed.cpu = { reproduced = ["2.8.0", "2.16.0"], ok = ["1.7.1", "1.12.1", "2.0.1", "2.4.1"], unsupported = ["1.2.0"] }
# ///
"""With one head fully masked, asking MultiheadAttention for its weights turns a finite output into NaN."""

import math
import sys

import torch


def attend(hidden_keys, device):
    torch.manual_seed(0)
    layer, tokens = torch.nn.MultiheadAttention(2, 2).to(device), torch.ones(2, 1, 2, device=device)
    mask = torch.zeros(2, 2, 2, device=device)
    try:
        layer(tokens, tokens, tokens, attn_mask=mask)
    except RuntimeError:  # no mask for each head
        sys.exit(77)
    mask[0, :, :hidden_keys] = -math.inf
    got = layer(tokens, tokens, tokens, attn_mask=mask, need_weights=True)[0][0, 0]
    want = layer(tokens, tokens, tokens, attn_mask=mask, need_weights=False)[0][0, 0]
    same = torch.allclose(got, want, atol=1e-5, equal_nan=True)  # older releases give NaN both ways
    assert same, f"the output is {got.tolist()}, but should be {want.tolist()}, as it is without the weights"


def trigger(device):
    attend(2, device)


def control(device):
    attend(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
