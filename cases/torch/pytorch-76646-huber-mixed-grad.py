# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/76646"
# op = "huber_loss"
# kind = "bug"
# workaround = "Cast the target to the dtype of the prediction."
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Found dtype Double but expected Float"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""huber_loss accepts a float64 target for a float32 prediction, but its backward pass refuses it."""

import sys

import torch
import torch.nn.functional as F


def backward(target_dtype, device):
    if not hasattr(F, "huber_loss"):
        sys.exit(77)
    prediction = torch.tensor([0.5, 4.0], device=device, requires_grad=True)
    F.huber_loss(prediction, torch.zeros(2, dtype=target_dtype, device=device), reduction="sum").backward()
    got = prediction.grad.tolist()
    assert got == [0.5, 1], f"the gradient is {got}, but should be [0.5, 1]"


def trigger(device):
    backward(torch.float64, device)


def control(device):
    backward(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
