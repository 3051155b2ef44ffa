"""One bug for each of the sharper rules, on real tensors."""

import ctypes

import torch


def one_dtype(x, y):
    if x.dtype != y.dtype:
        raise RuntimeError("the state was made for the first operand")
    return x + 1, y + 1


def unwritten(x):
    return x.sum(0) if len(x) else torch.empty(x.shape[1:])


def flattened(x):
    return x.view(-1) + 1


class StallsBackward(torch.autograd.Function):
    @staticmethod
    def forward(context, x, y):
        return x + y

    @staticmethod
    def backward(context, gradient):
        total = gradient.new_zeros(1)
        for part in gradient.split(2):
            total += part.sum()
        return total, None


def trusting(x, y, is_misused):
    if is_misused:
        ctypes.string_at(0)
    return x + y


def takes_unit_strides(x):
    return x + (len(x) == 1 and x.shape[1] > 1 and x.stride(0) == 1)


def reversed_into(x, out):
    for place in range(len(x)):
        out[place] = x[-1 - place]


def add_each(x, y):
    for place in range(len(x)):
        x[place] += y[place]


class WrongTogether(torch.autograd.Function):
    @staticmethod
    def forward(context, x, y):
        return x + y

    @staticmethod
    def backward(context, gradient):
        return gradient, gradient * (not context.needs_input_grad[0])


class SquareWithoutConjugate(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x * x

    @staticmethod
    def backward(context, gradient):
        return 2 * gradient * context.saved_tensors[0]
