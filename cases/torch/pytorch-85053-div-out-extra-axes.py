# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/85053"
# op = "div"
# cause = { stage = "forward", form = "out", resized-out = true }
# workaround = "Pass an out= of the result's shape, or an empty one."
# devices = ["cpu"]
# symptom = { outcome = "crash", patterns = ["SIGSEGV"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1"], ok = ["1.2.0", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# ///
"""div kills the process when out= has more axes than the result and must be resized."""

import torch


def divide(shape, device):
    out = torch.zeros(shape, device=device)
    try:
        torch.div(torch.tensor([9.0], device=device), 3, out=out)
    except RuntimeError as error:
        if shape == (1,) or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert out.tolist() == [3], f"out is {out.tolist()}, but should be [3]"


def trigger(device):
    divide((2, 2, 2, 2), device)


def control(device):
    divide((1,), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
