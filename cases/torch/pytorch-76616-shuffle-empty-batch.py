# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/76616"
# op = "channel_shuffle"
# workaround = "Skip the call when the batch is empty."
# devices = ["cpu"]
# cpu-flags = ["sse2"]
# symptom = { outcome = "crash", patterns = ["SIGFPE"] }
# observed.cpu = { reproduced = ["1.12.1"], ok = ["1.7.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""channel_shuffle divides by the size of the batch, so an empty one kills the process."""

import sys

import torch


def shuffle(images, device):
    if not hasattr(torch, "channel_shuffle"):
        sys.exit(77)
    batch = torch.ones(images, 6, 2, 2, device=device)
    try:
        got = tuple(torch.channel_shuffle(batch, 3).shape)
    except RuntimeError as error:
        if images or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == (images, 6, 2, 2), f"the shape is {got}, but should be {(images, 6, 2, 2)}"


def trigger(device):
    shuffle(0, device)


def control(device):
    shuffle(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
