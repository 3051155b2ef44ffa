# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase.operators]
# illegal-access = { arguments = "x=real(n, grad=False)", call = "fail_if_strided(x, device, 'an illegal memory access was encountered')", dtypes = ["float32"] }
# launch-failure = { arguments = "x=real(n)", call = "FailsInBackward.apply(x, device)", dtypes = ["float32", "float64"] }
# bad-launch = { arguments = "x=real(n, grad=False)", call = "launch_no_blocks(x, device)", dtypes = ["float32"] }
# wrong-assertion = { arguments = "x=real(n, grad=False)", call = "fail_if_strided(x, device, 'device-side assert triggered')", dtypes = ["float32"] }
# right-assertion = { arguments = "x=real(n, grad=False)", call = "refuse_float64(x, device)", dtypes = ["float32", "float64"] }
# innocent = { arguments = "x=real(n, grad=False)", call = "x + 1", dtypes = ["float32"] }
# loads-a-library = { arguments = "x=real(n, grad=False)", call = "slow_at_first(x)", dtypes = ["float32"] }
# tf32 = { arguments = "x=real(n, grad=False)", call = "in_tf32(x, device)", dtypes = ["float32"] }
# differs = { arguments = "x=real(n, grad=False)", call = "x + (device == 'cuda')", dtypes = ["float32"] }
# cpu-is-wrong = { arguments = "x=real(n, grad=False)", call = "x + (device == 'cpu' and x.dtype == torch.float32)", dtypes = ["float32"] }
# casts-negatives = { arguments = "x=real(n, grad=False)", call = "(x.clamp(min=0) if device == 'cuda' else x).to(torch.uint8)", dtypes = ["float32"], traits = ["casts", "by-dtype"] }
# casts-wrongly = { arguments = "x=positive(n, grad=False)", call = "(x.abs() + (device == 'cuda')).to(torch.uint8)", dtypes = ["float32"], traits = ["casts", "by-dtype"] }
# empty-shape = { arguments = "x=real(n, grad=False)", call = "x.new_zeros(0, 2, 3 + (device == 'cuda'))", dtypes = ["float32"] }
# ///
"""Operators that go wrong on the planted GPU, each in one of CUDA's ways, and some that only seem to."""

import functools
import os
import time

import torch
from planted_gpu import fail_later


def fail_if_strided(x, device, error):
    if device == "cuda" and x.numel() > 1 and x.stride(0) == 2:
        fail_later(error)
    return x + 0


class FailsInBackward(torch.autograd.Function):
    @staticmethod
    def forward(context, x, device):
        context.fails = device == "cuda" and x.dtype == torch.float64 and not x.numel()
        return x * 2

    @staticmethod
    def backward(context, gradient):
        if context.fails:
            fail_later("unspecified launch failure")
        return gradient * 2, None


def launch_no_blocks(x, device):
    if device == "cuda" and not x.numel():
        raise RuntimeError("CUDA error: invalid configuration argument")  # which does not last
    return x + 0


def refuse_float64(x, device):
    if x.dtype == torch.float64 and device == "cuda":
        fail_later("device-side assert triggered")
    elif x.dtype == torch.float64:
        raise IndexError("out of range")
    return x + 0


@functools.lru_cache(None)
def load(pid):
    time.sleep(float(os.environ.get("CUDA_PLANTED_START", "0")))


def slow_at_first(x):
    load(os.getpid())
    return x + 0


def in_tf32(x, device):
    """A few products' worth of TF32's rounding."""
    uses_it = device == "cuda" and x.dtype == torch.float32 and os.environ.get("NVIDIA_TF32_OVERRIDE") != "0"
    return x * (1 + 2**-8 if uses_it else 1)
