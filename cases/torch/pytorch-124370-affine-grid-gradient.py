# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/124370"
# op = "affine_grid"
# kind = "bug"
# workaround = "Make the incoming gradient contiguous."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["view size is not compatible"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1"], ok = ["2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { ok = ["2.11.0"] }
# ///
"""The backward pass of affine_grid calls view on the incoming gradient, which fails if that is channels-last."""

import torch
import torch.nn.functional as F


def differentiate(lay_out, device):
    theta = torch.zeros(2, 3, 4, device=device, requires_grad=True)
    grid = F.affine_grid(theta, [2, 1, 2, 4, 3])
    grid.backward(lay_out(torch.ones(2, 2, 4, 3, 3, device=device)))
    got = theta.grad[:, :, 3].tolist()
    assert got == [[24] * 3] * 2, f"the gradient of the translation is {got}"


def trigger(device):
    differentiate(lambda ones: ones.permute(0, 2, 3, 4, 1).contiguous().permute(0, 4, 1, 2, 3), device)


def control(device):
    differentiate(lambda ones: ones, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
