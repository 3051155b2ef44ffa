# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/118628"
# op = "TransformerEncoderLayer"
# kind = "bug"
# workaround = "Avoid the fast path: leave the layer in training mode, with its dropout at 0."
# symptom = { outcome = "wrong-result", patterns = ["a constant bias moves the output by nan"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.12.1"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""The fast path of a transformer encoder layer reads a float mask as a bool one, so a bias with no zeros gives NaN."""

import sys

import torch


def encode(training, device):
    torch.manual_seed(0)
    try:
        layer = torch.nn.TransformerEncoderLayer(4, 2, 8, dropout=0.0, batch_first=True).to(device)
    except TypeError as error:
        if "batch_first" in str(error):
            sys.exit(77)
        raise
    tokens = torch.randn(1, 3, 4, device=device)
    # Softmax ignores a constant that is added to every score.
    bias = torch.full((3, 3), 0.5, device=device)
    layer.train(training)
    with torch.no_grad():
        error = (layer(tokens, bias) - layer(tokens)).abs().max().item()
    assert error < 1e-4, f"a constant bias moves the output by {error}"


def trigger(device):
    encode(False, device)


def control(device):
    encode(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
