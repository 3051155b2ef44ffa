# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/94086"
# op = "mse_loss"
# kind = "bug"
# workaround = "Cast the target to the input's dtype."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Found dtype Double but expected Float"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""mse_loss promotes a float32 input and a float64 target in forward, and then refuses them in backward."""

import sys

import torch
import torch.nn.functional as F


def differentiate(dtype, device):
    guess = torch.tensor([1.0, 2.5], device=device, requires_grad=True)
    try:
        loss = F.mse_loss(guess, torch.tensor([0.5, 1.0], dtype=dtype, device=device))
    except RuntimeError:
        if dtype == torch.float64:
            sys.exit(77)  # this release does not promote in forward
        raise
    loss.backward()
    assert guess.grad.tolist() == [0.5, 1.5], f"the gradient is {guess.grad.tolist()}"


def trigger(device):
    differentiate(torch.float64, device)


def control(device):
    differentiate(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
