# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/140699"
# op = "weight_norm"
# workaround = "Compute g * v / v.norm(dim=1, keepdim=True) directly."
# devices = ["cpu"]
# cpu-flags = ["sse2"]
# symptom = { outcome = "crash", patterns = ["SIGFPE"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["1.2.0", "1.7.1", "2.16.0"] }
# ///
"""The fused kernel of _weight_norm divides by the number of rows, so a weight with none kills the process."""

import torch


def normalise(rows, device):
    direction, length = torch.ones(rows, 4, device=device), torch.full((rows, 1), 6.0, device=device)
    try:
        got = torch._weight_norm(direction, length, 0).tolist()
    except RuntimeError as error:
        if rows or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == [[3] * 4] * rows, f"the weight is {got}, but should be {[[3] * 4] * rows}"


def trigger(device):
    normalise(0, device)


def control(device):
    normalise(1, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
