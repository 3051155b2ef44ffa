# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/torchtitan/issues/2269"
# op = "trunc_normal"
# cause = { stage = "forward", dtype = "bfloat16" }
# kind = "bug"
# workaround = "Initialise in float32, and cast the result."
# symptom = { outcome = "wrong-result", patterns = ["with a std of 0.01, the weights reach down to -2.0"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"], unsupported = ["1.2.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""In bfloat16, trunc_normal_ puts some weights on the lower bound, however many standard deviations away it is."""

import sys

import torch


def initialise(dtype, device):
    if not hasattr(torch.nn.init, "trunc_normal_"):
        sys.exit(77)
    torch.manual_seed(0)
    weights = torch.empty(8192, dtype=dtype, device=device)
    try:
        torch.nn.init.trunc_normal_(weights, std=0.01)
    except RuntimeError as error:
        if "not implemented for 'BFloat16'" in str(error):
            sys.exit(77)
        raise
    lowest = weights.float().min().item()
    assert -0.1 < lowest < -0.02, f"with a std of 0.01, the weights reach down to {lowest}"


def trigger(device):
    initialise(torch.bfloat16, device)


def control(device):
    initialise(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
