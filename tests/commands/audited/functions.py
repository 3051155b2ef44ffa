"""A model with gradients that were written by hand. Some are wrong, and some differ from the slope on purpose."""

import threading

import torch
from torch.autograd import Function

SLOPE = 1.702
TABLE = torch.randn(5)


def gate(x):
    return torch.sigmoid(SLOPE * x)


class QuickGelu(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * gate(x)

    @staticmethod
    def backward(ctx, gradient):
        (x,) = ctx.saved_tensors
        return gradient * (gate(x) + x * gate(x) * (1 - gate(x)))


class Double(Function):
    @staticmethod
    def forward(ctx, x):
        return (2 * x.as_strided((x.numel(),), (1,))).view(x.shape)

    @staticmethod
    def backward(ctx, gradient):
        return 2 * gradient


class MeanSquare(Function):
    @staticmethod
    def forward(ctx, x, target):
        ctx.save_for_backward(x - target)
        return (x - target).square().mean()

    @staticmethod
    def backward(ctx, gradient):
        (error,) = ctx.saved_tensors
        return gradient * error / error.numel(), None


class Power(Function):
    @staticmethod
    def forward(ctx, x, exponent):
        ctx.x, ctx.exponent = x, exponent
        return x**exponent

    @staticmethod
    def backward(ctx, gradient):
        return gradient * ctx.exponent * ctx.x ** (ctx.exponent - 1), None


class Reversed(Function):
    forward = staticmethod(lambda ctx, x: x.view_as(x))
    backward = staticmethod(lambda ctx, gradient: -gradient / 2)


class Clipped(Function):
    forward = staticmethod(lambda ctx, x: x.clamp(0, 1))
    backward = staticmethod(lambda ctx, gradient: gradient)


class Spike(Function):
    forward = staticmethod(lambda ctx, x: (x > 0).to(x.dtype))
    backward = staticmethod(lambda ctx, gradient: gradient / 4)


class Scaled(Function):
    forward = staticmethod(lambda ctx, x: x * TABLE[0])
    backward = staticmethod(lambda ctx, gradient: gradient * TABLE[0])


class Weighted(Function):
    forward = staticmethod(lambda ctx, x: x * 3)
    backward = staticmethod(lambda ctx, gradient: gradient)


hidden = torch.nn.Linear(16, 300)(torch.randn(200, 16))
total = sum(each.apply(hidden) for each in (Reversed, Clipped, Spike, Scaled)) + Power.apply(hidden, 2)
total = total + QuickGelu.apply(hidden)  # wrong: QuickGelu backward
total = total + Weighted.apply(hidden)  # wrong: Weighted backward
MeanSquare.apply(total, torch.randn(200, 300)).backward()  # wrong: MeanSquare backward
thread = threading.Thread(target=lambda: Double.apply(hidden.detach().t()))  # wrong: Double forward
thread.start()
thread.join()
