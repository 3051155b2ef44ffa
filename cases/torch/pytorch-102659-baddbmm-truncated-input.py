# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/pull/102659"
# op = "baddbmm"
# cause = { stage = "forward", mixed = true }
# workaround = "Cast the batches to the dtype of the input."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["0\\.5 \\+ 2 \\* 3 is 6,"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1"], ok = ["1.2.0", "1.7.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""baddbmm truncates a floating-point input to the dtype of integer batches, instead of refusing the mixture."""

import torch


def accumulate(dtype, device):
    ones = torch.ones(1, 1, 1, dtype=dtype, device=device)
    try:
        got = torch.baddbmm(torch.full((1, 1, 1), 0.5, device=device), 2 * ones, 3 * ones).item()
    except RuntimeError as error:
        if dtype == torch.float32 or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == 6.5, f"0.5 + 2 * 3 is {got}, but should be 6.5"


def trigger(device):
    accumulate(torch.int64, device)


def control(device):
    accumulate(torch.float32, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
