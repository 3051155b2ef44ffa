# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/188344"
# op = "avg_pool2d"
# cause = { stage = "backward", layout.x = "permuted", parameter = "padding" }
# kind = "bug"
# workaround = "Call .contiguous() on the input before pooling with padding."
# devices = ["cuda"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient of padded pooling is off by"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""CUDA's channels_last kernel for the gradient of avg_pool2d omits the padding, and so sums the wrong windows."""

import torch
import torch.nn.functional as F


def backward(images):
    upstream = torch.arange(216.0, device=images.device).reshape(2, 3, 6, 6)
    images.requires_grad_()
    F.avg_pool2d(images, 2, stride=1, padding=1).backward(upstream)
    rows = upstream[:, :, :-1] + upstream[:, :, 1:]
    want = (rows[..., :-1] + rows[..., 1:]) / 4  # each pixel lies in four windows
    error = (images.grad - want).abs().max().item()
    assert error < 1e-3, f"the gradient of padded pooling is off by {error}"


def trigger(device):
    backward(torch.zeros(2, 5, 5, 3, device=device).permute(0, 3, 1, 2))


def control(device):
    backward(torch.zeros(2, 3, 5, 5, device=device))


if __name__ == "__main__":
    control("cuda")
    trigger("cuda")
