# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/55781"
# op = "conv2d"
# cause = { stage = "forward", layout.weight = "permuted", shape = true }
# workaround = "Call .contiguous() on the weight."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the convolution is"] }
# observed.cpu = { reproduced = ["1.7.1"], ok = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], unsupported = ["1.2.0", "2.16.0"] }
# ///
"""Without oneDNN, conv2d hands a batch of 16 or more to NNPACK, which reads the weight as if it were contiguous."""

import sys

import torch
import torch.nn.functional as F


def convolve(arrange, device):
    if not hasattr(torch.backends, "mkldnn") or not torch._nnpack_available():
        sys.exit(77)
    images = torch.zeros(16, 1, 3, 3, device=device)
    images[:, 0, 0, 1] = 1  # picks one element of the weight
    weight = arrange(torch.arange(9.0, device=device).view(1, 1, 3, 3).transpose(2, 3))
    with torch.backends.mkldnn.flags(enabled=False):
        got = F.conv2d(images, weight)[0].item()
    assert abs(got - 3) < 0.01, f"the convolution is {got:.2f}, but should be 3"


def trigger(device):
    convolve(lambda weight: weight, device)


def control(device):
    convolve(torch.Tensor.contiguous, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
