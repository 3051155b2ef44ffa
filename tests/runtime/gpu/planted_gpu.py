"""Gives the real torch a GPU that is really the CPU, with CUDA's slow start and its lasting errors."""

import functools
import os
import time

import torch

state = {"context": None, "error": None}


def use():
    if state["context"] not in (None, os.getpid()):
        raise RuntimeError("Cannot re-initialize CUDA in forked subprocess")
    if state["context"] is None:
        time.sleep(float(os.environ.get("CUDA_PLANTED_START", "0")))
        state["context"] = os.getpid()
    if state["error"]:
        raise RuntimeError(state["error"])


def fail_later(error):
    """As a kernel does: the launch returns, and every later use of the GPU raises."""
    state["error"] = f"CUDA error: {error}\nCompile with `TORCH_USE_CUDA_DSA` to enable device-side assertions."


def on_the_cpu(function):
    def moved(value):
        if isinstance(value, (str, torch.device)) and str(value).startswith("cuda"):
            use()
            return "cpu"
        return value

    @functools.wraps(function)
    def call(*arguments, **options):
        return function(*map(moved, arguments), **{name: moved(value) for name, value in options.items()})

    return call


for name in "tensor", "zeros", "ones", "arange", "empty", "full", "rand", "randn", "eye":
    setattr(torch, name, on_the_cpu(getattr(torch, name)))
torch.Tensor.to = on_the_cpu(torch.Tensor.to)
torch.cuda.is_available = lambda: True
torch.cuda.synchronize = use
