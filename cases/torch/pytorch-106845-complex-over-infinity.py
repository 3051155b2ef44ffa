# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/106845"
# op = "div"
# cause = { stage = "forward", dtype = "complex", nonfinite = true, long = true }
# workaround = "Set the quotient to 0 wherever the divisor is infinite."
# devices = ["cpu"]
# cpu-flags = ["avx2"]
# symptom = { outcome = "wrong-result", patterns = ["the quotient is \\(?nan"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1"], ok = ["2.8.0", "2.16.0"], unsupported = ["1.2.0"] }
# ///
"""The vector loop of complex division gives NaN instead of 0 for an infinite divisor."""

import sys

import torch


def divide(divisor, device):
    if not hasattr(torch, "view_as_real"):  # no complex tensors
        sys.exit(77)
    dividends = torch.full((64,), 2 + 0j, dtype=torch.complex128, device=device)  # fills whole vectors of any width
    got = (dividends / torch.full_like(dividends, divisor))[0].item()
    assert got == 2 / divisor, f"the quotient is {got}, but should be {2 / divisor}"


def trigger(device):
    divide(float("inf"), device)


def control(device):
    divide(4.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
