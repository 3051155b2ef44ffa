# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/142454"
# op = "max_pool1d"
# workaround = "Keep the dilated window within the padded input."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["1.2.0", "2.16.0"] }
# ///
"""The index arithmetic of max_pool1d overflows for a huge dilated window, which kills the process."""

import torch
import torch.nn.functional as F


def pool(size, step, device):
    signal = torch.ones(1, 1, 5, device=device)
    try:
        got = F.max_pool1d(signal, size, padding=step, dilation=step, ceil_mode=True).max().item()
    except RuntimeError as error:
        if step == 1 or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == 1, f"the maximum is {got}, but should be 1"


def trigger(device):
    pool(2**62 + 2**22, 2**40, device)


def control(device):
    pool(2, 1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
