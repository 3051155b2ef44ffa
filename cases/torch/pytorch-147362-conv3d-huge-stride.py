# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/147362"
# op = "conv3d"
# workaround = "Cap the stride at the size of the padded input, which leaves the result unchanged."
# devices = ["cpu"]
# cpu-flags = ["sse2"]
# symptom = { outcome = "crash", patterns = ["SIGFPE"] }
# observed.cpu = { reproduced = ["2.4.1", "2.8.0"], ok = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.16.0"] }
# ///
"""A huge stride makes conv3d divide by zero, which kills the process."""

import torch
import torch.nn.functional as F


def convolve(stride, device):
    volumes, weight = torch.ones(2, 1, 4, 4, 4, device=device), torch.ones(1, 1, 3, 3, 3, device=device)
    try:
        got = F.conv3d(volumes, weight, stride=stride, padding=1).flatten().tolist()
    except RuntimeError as error:
        if stride < 2**31 or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == [8, 8], f"the result is {got}, but should be [8, 8]"


def trigger(device):
    convolve(2**40, device)


def control(device):
    convolve(6, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
