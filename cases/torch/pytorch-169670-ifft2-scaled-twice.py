# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase]
# report = "https://github.com/pytorch/pytorch/issues/169670"
# op = "ifft2"
# cause = { stage = "forward", dtype = "complex64", shape = true }
# workaround = "Transform in complex128, or one axis at a time with ifft."
# devices = ["cpu"]
# cpu-flags = ["avx2"]
# symptom = { outcome = "wrong-result", patterns = ["the pixel is 2\\.38\\d*e-07"] }
# observed.cpu = { reproduced = ["2.8.0", "2.16.0"], ok = ["1.12.1", "2.0.1", "2.4.1"], unsupported = ["1.2.0", "1.7.1"] }
# ///
"""On two threads, ifft2 of a 2048 x 2048 complex64 spectrum divides by the number of elements twice."""

import sys

import torch


def invert(dtype, device):
    try:
        from torch.fft import ifft2
    except ImportError:
        sys.exit(77)
    spectrum = torch.ones(2048, 2048, dtype=getattr(torch, dtype), device=device)
    threads = torch.get_num_threads()
    torch.set_num_threads(2)  # MKL's code for one thread is right
    try:
        got = ifft2(spectrum)[0, 0].real.item()
    finally:
        torch.set_num_threads(threads)
    assert abs(got - 1) < 1e-4, f"the pixel is {got}, but should be 1"


def trigger(device):
    invert("complex64", device)


def control(device):
    invert("complex128", device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
