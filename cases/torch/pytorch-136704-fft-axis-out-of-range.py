# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/136704"
# op = "_fft_r2c"
# workaround = "Call torch.fft.rfft, which checks the axis."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV", "SIGBUS"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""_fft_r2c does not check its axes, so one far out of range kills the process."""

import sys

import torch


def transform(axis, device):
    if not hasattr(torch, "_fft_r2c"):
        sys.exit(77)
    try:
        got = torch._fft_r2c(torch.ones(4, device=device), [axis], 0, True).tolist()
    except (RuntimeError, IndexError) as error:
        if axis == 0 or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == [4, 0, 0], f"the spectrum is {got}, but should be [4, 0, 0]"


def trigger(device):
    transform(-(2**50), device)


def control(device):
    transform(0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
