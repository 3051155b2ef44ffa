# /// script
# dependencies = ["torch"]
#
# [tool.tensorcase.operators]
# correct = { arguments = "x=real(*S), y=real(*broadcast(S))", call = "Product.apply(x, y)", numpy = "x * y", traits = ["elementwise"], dtypes = ["float32", "float64", "int64", "int8"] }
# ignores-strides = { arguments = "x=real(*S1, grad=False)", call = "as_if_packed(x) + 0", dtypes = ["float32"] }
# stalls = { arguments = "x=real(n, grad=False)", call = "sum_in_own_dtype(x)", dtypes = ["float32", "bfloat16"] }
# one-sided = { arguments = "x=real(n), y=real(n)", call = "OneSided.apply(x, y)", dtypes = ["float32"] }
# wrong-slope = { arguments = "x=real(*S)", call = "WrongSlope.apply(x)", dtypes = ["float32"] }
# half-way = { arguments = "x=real(n)", call = "NoHalfBackward.apply(x)", dtypes = ["float32", "float16", "bfloat16"] }
# clobbers = { arguments = "x=real(*S1, grad=False)", call = "clobber(x)", dtypes = ["float32"] }
# overruns = { arguments = "x=real(n, grad=False)", call = "-x", out = "overrun(x, out)", dtypes = ["float32"] }
# truncates = { arguments = "x=real(*S, grad=False)", call = "x.trunc()", numpy = "np.floor(x)", dtypes = ["float32"] }
# segfaults = { arguments = "x=real(*S, grad=False)", call = "segfault_if_transposed(x)", dtypes = ["float32"] }
# hangs = { arguments = "x=real(*S, grad=False)", call = "hang_if_empty(x)", dtypes = ["float32"] }
# three-bugs = { arguments = "x=real(*S, grad=False)", call = "three_bugs(x)", dtypes = ["float32", "float16", "int32"] }
# asserts = { arguments = "x=real(n, grad=False)", call = "fail_if(x.dtype == torch.float64, 'INTERNAL ASSERT FAILED', x)", dtypes = ["float32", "float64"] }
# picky = { arguments = "x=real(n, grad=False)", call = "fail_if(x.stride(0) == 2, 'no kernel', x)", dtypes = ["float32"] }
# narrows = { arguments = "x=real(n, grad=False)", call = "x.float()", dtypes = ["float32", "float64"] }
# forgets = { arguments = "x=real(n)", call = "x.detach() * 2", dtypes = ["float32"] }
# gains-an-axis = { arguments = "x=real(n, grad=False)", call = "x[None] if x.stride(0) == 2 else x", dtypes = ["float32"] }
# other-form = { arguments = "x=real(n, grad=False)", call = "-x", in-place = "x.abs_()", dtypes = ["float32"] }
# bad-gradient = { arguments = "x=real(n)", call = "with_longer_gradient(x)", dtypes = ["float32"] }
# refuses = { arguments = "x=real(*S, grad=False)", call = "refuse_unless_contiguous(x)", dtypes = ["float32", "float64"] }
# never-works = { arguments = "x=real(n)", call = "x.view(-2)" }
# random = { arguments = "x=real(n + 9, grad=False)", call = "x + torch.randn_like(x)", dtypes = ["float32"] }
# ///
"""Operators on real tensors, each with one planted bug or none."""

import ctypes

import torch


class Product(torch.autograd.Function):
    @staticmethod
    def forward(context, x, y):
        context.save_for_backward(x, y)
        return x * y

    @staticmethod
    def backward(context, gradient):
        x, y = context.saved_tensors
        return gradient * y, gradient * x


class OneSided(Product):
    @staticmethod
    def backward(context, gradient):
        x, y = context.saved_tensors
        return gradient * y * context.needs_input_grad[1], gradient * x


class WrongSlope(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return 3 * x

    @staticmethod
    def backward(context, gradient):
        return 2 * gradient


class NoHalfBackward(WrongSlope):
    @staticmethod
    def backward(context, gradient):
        if gradient.element_size() == 2:
            raise RuntimeError(f"no backward kernel for {gradient.dtype}")
        return 3 * gradient


def as_if_packed(x):
    return x.as_strided(x.shape, torch.empty(x.shape).stride())


def sum_in_own_dtype(x):
    total = x.new_zeros(())
    for part in x.split(2):
        total += part.sum()
    return total


def clobber(x):
    doubled = 2 * x
    if x.is_contiguous():
        x.zero_()
    return doubled


def overrun(x, out):
    out.as_strided((len(out) * (out.stride(0) == 2),), (1,)).zero_()
    out.copy_(-x)


def segfault_if_transposed(x):
    if x.dim() > 1 and x.shape[-1] > 1 and x.shape[-2] > 2 and x.stride(-2) == 1 and x.stride(-1) == x.shape[-2]:
        ctypes.string_at(0)
    return x + 1


def hang_if_empty(x):
    while x.numel() == 0:
        pass
    return x + 1


def three_bugs(x):
    expanded = any(size > 1 and stride == 0 for size, stride in zip(x.shape, x.stride()))
    return x + 5 * (expanded or x.dtype in (torch.float16, torch.int32))


def refuse_unless_contiguous(x):
    if not x.is_contiguous() or x.dtype != torch.float32:
        raise RuntimeError("x must be a contiguous float32 tensor")
    return x + 1


def fail_if(condition, text, x):
    if condition:
        raise RuntimeError(text)
    return x + 1


def with_longer_gradient(x):
    """Autograd would refuse such a gradient, so a hook leaves it there."""

    def lengthen(gradient):
        x.grad = torch.zeros_like(x)
        x.grad.data = torch.zeros(len(x) + 1)

    result = x.detach().clone().requires_grad_() * 2
    result.register_hook(lengthen)
    return result
