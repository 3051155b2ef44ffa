"""Operators that are right eagerly, and each wrong in one mode."""

import torch


def is_fake(x):
    return isinstance(x, torch._subclasses.FakeTensor)


def fake_dtype(x):
    return (x * 2).to(torch.float32 if is_fake(x) else x.dtype)


def fake_strides(x):
    return x.clone().contiguous() if is_fake(x) else x.clone()


def fake_raises(x):
    if is_fake(x) and x.dtype == torch.float64:
        raise RuntimeError("not supported")
    return x * 2


def fake_accepts(x):
    if not is_fake(x) and x.dtype == torch.float64:
        raise TypeError("x has the wrong dtype")
    return x * 2


def says_so(x):
    if is_fake(x):
        raise NotImplementedError("fake tensors are not supported")
    return x * 2


def traced_values(x):
    return x * (3 if torch.compiler.is_compiling() and not x.is_contiguous() else 2)


def traced_gradient(x):
    return x + (x.detach() if torch.compiler.is_compiling() else x)


def traced_view(x):
    return x.clone() if torch.compiler.is_compiling() else x.view_as(x)


def breaks_the_graph(x):
    torch._dynamo.graph_break()
    return x * 2


def cast_values(x):
    return x * (3 if torch.is_autocast_enabled("cpu") else 2)


class Square(torch.autograd.Function):
    @staticmethod
    def forward(x):
        return x * x

    @staticmethod
    def setup_context(ctx, inputs, output):
        ctx.save_for_backward(*inputs)
        ctx.save_for_forward(*inputs)

    @staticmethod
    def backward(ctx, gradient):
        return 2 * ctx.saved_tensors[0] * gradient

    @staticmethod
    def jvp(ctx, tangent):
        return 2 * ctx.saved_tensors[0] * tangent

    @staticmethod
    def vmap(info, axes, x):
        return x * x, axes[0]


class WrongBatch(Square):
    @staticmethod
    def vmap(info, axes, x):
        return (x * x).flip(axes[0]), axes[0]


class WrongTangent(Square):
    @staticmethod
    def jvp(ctx, tangent):
        return ctx.saved_tensors[0] * tangent


class WrongSecond(Square):
    @staticmethod
    def backward(ctx, gradient):
        return 2 * ctx.saved_tensors[0].detach() * gradient
