# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/193753"
# op = "fmod"
# cause = { stage = "forward", values = true, long = true }
# kind = "bug"
# workaround = "Compute in float64, where the quotient fits."
# devices = ["cpu"]
# cpu-flags = ["avx2"]
# symptom = { outcome = "wrong-result", patterns = ["64 of 64 remainders are NaN"] }
# observed.cpu = { reproduced = ["1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], ok = ["1.2.0"] }
# ///
"""The CPU's vector loop for fmod gives NaN when the quotient overflows the dtype, although the remainder fits."""

import torch


def remainders(dtype, device):
    dividends = torch.full((64,), 2.0**120, dtype=dtype, device=device)  # fills whole vectors of any width
    got = torch.fmod(dividends, torch.full_like(dividends, 3 / 2**20))
    assert got.tolist() == [1 / 2**20] * 64, f"{torch.isnan(got).sum().item()} of 64 remainders are NaN"


def trigger(device):
    remainders(torch.float32, device)


def control(device):
    remainders(torch.float64, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
