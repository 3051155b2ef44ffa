# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/141448"
# op = "_fft_c2r"
# workaround = "Call torch.fft.irfft, which pads the spectrum."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["in_size == .* INTERNAL ASSERT"] }
# observed.cpu = { reproduced = ["1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""_fft_c2r does not check the output's length against its input, so a short spectrum trips an internal assert."""

import sys

import torch


def invert(padded, device):
    if not hasattr(torch, "_fft_c2r"):
        sys.exit(77)
    spectrum = torch.zeros(9 if padded else 2, dtype=torch.complex64, device=device)
    try:
        got = torch._fft_c2r(spectrum, [0], 0, 16).abs().max().item()
    except RuntimeError as error:
        if padded or "INTERNAL ASSERT" in str(error):
            raise
        return  # refusing is right
    assert got == 0, f"the signal's peak is {got}, but should be 0"


def trigger(device):
    invert(False, device)


def control(device):
    invert(True, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
