# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/190486"
# op = "TransformerEncoderLayer"
# workaround = "Call torch.backends.mha.set_fastpath_enabled(False)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the output under no_grad is .*nan"] }
# observed.cpu = { reproduced = ["2.8.0", "2.16.0"], ok = ["1.12.1", "2.0.1", "2.4.1"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""Under no_grad, an encoder layer's fast path gives NaN for a query whose keys are all masked, unlike its usual path."""

import sys

import torch


def encode(last_row, device):
    if not hasattr(torch, "_transformer_encoder_layer_fwd"):
        sys.exit(77)
    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(4, 2, 4, batch_first=True, device=device).eval()
    tokens, mask = torch.rand(1, 2, 4, device=device), torch.tensor([[False, False], last_row], device=device)
    want = layer(tokens, mask)[0, 1]
    with torch.no_grad():
        got = layer(tokens, mask)[0, 1]
    same = torch.allclose(got, want, atol=1e-4, equal_nan=True)
    assert same, f"the output under no_grad is {got.tolist()}, but should be {want.tolist()}"


def trigger(device):
    encode([True, True], device)


def control(device):
    encode([True, False], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
