# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/146787"
# op = "native_channel_shuffle"
# workaround = "Call torch.channel_shuffle, which checks the number of groups."
# devices = ["cpu"]
# cpu-flags = ["sse2"]
# symptom = { outcome = "crash", patterns = ["SIGFPE"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""native_channel_shuffle divides by the number of groups without checking it, so 0 kills the process."""

import sys

import torch


def shuffle(groups, device):
    if not hasattr(torch, "native_channel_shuffle"):
        sys.exit(77)
    signal = torch.arange(4.0, device=device).view(1, 4, 1)
    try:
        got = torch.native_channel_shuffle(signal, groups).flatten().tolist()
    except RuntimeError as error:
        if groups or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == [0, 2, 1, 3], f"the order is {got}, but should be [0, 2, 1, 3]"


def trigger(device):
    shuffle(0, device)


def control(device):
    shuffle(2, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
