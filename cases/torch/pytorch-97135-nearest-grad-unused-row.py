# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/97135"
# op = "interpolate"
# cause = { stage = "backward", parameter = "scale_factor", shape = true }
# workaround = "Pass size, or recompute_scale_factor=True."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient of the rows is"] }
# observed.cpu = { reproduced = ["2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0", "1.7.1", "1.12.1"] }
# ///
"""If scale_factor leaves a size as it was, the gradient of nearest interpolate can go to rows that were never read."""

import torch
import torch.nn.functional as F


def backward(scale, device):
    image = torch.arange(2.0, device=device).reshape(1, 1, 2, 1).repeat(1, 1, 1, 200)  # narrow ones take another kernel
    scaled = F.interpolate(image.requires_grad_(), scale_factor=(scale, 1.0), mode="nearest")
    scaled.sum().backward()
    sources = scaled[0, 0, :, 0].tolist()
    got, want = image.grad[0, 0, :, 0].tolist(), [sources.count(row) for row in range(2)]
    assert got == want, f"the gradient of the rows is {got}, but should be {want}, the number of copies of each"


def trigger(device):
    backward(1.4, device)


def control(device):
    backward(1.5, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
