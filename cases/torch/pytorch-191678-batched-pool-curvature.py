# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/191678"
# op = "max_pool2d"
# kind = "bug"
# workaround = "Make the input contiguous."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["querying is_contiguous inside of vmap"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""A batched second derivative through max_pool2d raises when the input is channels-last."""

import sys

import torch
import torch.nn.functional as F


def curvature(lay_out, device):
    if "is_grads_batched" not in torch.autograd.grad.__code__.co_varnames:
        sys.exit(77)
    image = lay_out(torch.arange(8.0, device=device).reshape(1, 2, 2, 2)).requires_grad_()
    (slope,) = torch.autograd.grad(F.max_pool2d(image, 2).pow(2).sum(), image, create_graph=True)
    directions = torch.ones(2, *image.shape, device=device)
    got = torch.autograd.grad(slope, image, directions, is_grads_batched=True)[0].flatten().tolist()
    assert got == [0, 0, 0, 2] * 4, f"the second derivative is {got}"


def trigger(device):
    curvature(lambda image: image.contiguous(memory_format=torch.channels_last), device)


def control(device):
    curvature(lambda image: image, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
