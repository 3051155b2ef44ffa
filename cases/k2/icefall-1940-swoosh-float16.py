# /// script
# dependencies = ["k2", "torch"]
#
# [tool.tensorcase]
# report = "https://github.com/k2-fsa/icefall/pull/1940"
# op = "swoosh_l"
# cause = { stage = "forward", dtype = "float16" }
# kind = "bug"
# workaround = "Cast the output back to the input's dtype."
# symptom = { outcome = "wrong-result", patterns = ["Swoosh turned torch.float16 into torch.float32"] }
# observed.cpu = { reproduced = ["1.23.4"], unsupported = ["1.14", "1.16"] }
# ///
"""The Swoosh activation computes in float32 and does not cast back, so a float16 input comes out as float32."""

import sys

import k2
import torch


def activate(dtype, device):
    if not hasattr(k2, "swoosh_l_forward"):
        sys.exit(77)
    values = torch.tensor([4.0], dtype=dtype, device=device)
    got = k2.swoosh_l_forward(values)
    assert got.dtype == dtype, f"Swoosh turned {dtype} into {got.dtype}"
    assert abs(got.item() - 0.338) < 2e-3, f"Swoosh of 4 is {got.item()}, but should be log(2) - 0.355"


def trigger(device):
    activate(torch.float16, device)


def control(device):
    activate(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
