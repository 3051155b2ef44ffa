# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/190042"
# op = "floor_divide"
# workaround = "Divide in int64."
# devices = ["cpu"]
# cpu-flags = ["sse2"]
# symptom = { outcome = "crash", patterns = ["SIGFPE"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0"], ok = ["2.16.0"] }
# ///
"""floor_divide hands the smallest int32 and -1 to the x86 divide instruction, which traps as the quotient overflows."""

import torch


def divide(dtype, device):
    dividend, divisor = torch.tensor([[-(2**31)], [-1]], dtype=dtype, device=device)
    try:
        got = (dividend // divisor).item()
    except RuntimeError as error:
        if dtype == torch.int64 or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right, and so is wrapping round
    assert got % 2**32 == 2**31, f"the quotient is {got}, but should be 2**31"


def trigger(device):
    divide(torch.int32, device)


def control(device):
    divide(torch.int64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
