# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/192723"
# op = "mse_loss"
# kind = "bug"
# workaround = "Cast the target to the input's dtype."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["result type Float can't be cast to the desired output type Long", "Found dtype Float but expected Long"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""Forward AD of mse_loss refuses an integer target, which the plain call accepts."""

import sys

import torch
import torch.nn.functional as F


def slope(dtype, device):
    try:
        from torch.autograd import forward_ad
    except ImportError:
        sys.exit(77)
    guess, target = torch.tensor([2.5, -1.0], device=device), torch.tensor([3, 0], dtype=dtype, device=device)
    assert F.mse_loss(guess, target).item() == 0.625
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(guess, torch.ones_like(guess))
        got = forward_ad.unpack_dual(F.mse_loss(dual, target)).tangent.item()
    assert got == -1.5, f"the slope is {got}"


def trigger(device):
    slope(torch.int64, device)


def control(device):
    slope(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
