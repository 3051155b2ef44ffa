# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/136345"
# op = "hardswish"
# cause = { stage = "backward", zeros = true, shape = true }
# kind = "bug"
# workaround = "Write x * (x + 3).clamp(0, 6) / 6 in place of F.hardswish(x)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["equal inputs have the gradients \\[1.0, 1.5\\]"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""At exactly 3, the vector loop of the hardswish gradient takes one branch, and its scalar tail the other.

Equal inputs thus get 1 or 1.5 by their position, in float32 too; 131 of them leave a tail at any vector width.
"""

import sys

import torch
import torch.nn.functional as F


def backward(length, device):
    if not hasattr(F, "hardswish"):
        sys.exit(77)
    values = torch.full((length,), 3.0, device=device).bfloat16().requires_grad_()
    try:
        output = F.hardswish(values)
    except RuntimeError as error:
        if "not implemented for 'BFloat16'" in str(error):
            sys.exit(77)
        raise
    output.backward(torch.ones_like(output))
    got = sorted(set(values.grad.tolist()))
    assert got in ([1.0], [1.5]), f"equal inputs have the gradients {got}"  # the slopes on either side of 3


def trigger(device):
    backward(131, device)


def control(device):
    backward(128, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
