# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/88669"
# op = "MultiheadAttention"
# workaround = "Give the layer a bias, or keep it in training mode."
# symptom = { outcome = "exception", type = "AttributeError", patterns = ["'NoneType' object has no attribute 'is_cuda'"] }
# observed.cpu = { reproduced = ["1.12.1"], ok = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""In eval mode, MultiheadAttention without a bias raises as it chooses its fast path."""

import torch


def attend(bias, device):
    attention = torch.nn.MultiheadAttention(4, 2, bias=bias, batch_first=True).to(device).eval()
    x = torch.ones(1, 2, 4, device=device)
    attention(x, x, x)


def trigger(device):
    attend(False, device)


def control(device):
    attend(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
