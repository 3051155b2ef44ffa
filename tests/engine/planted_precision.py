import torch


class Scaled(torch.autograd.Function):
    """1e-6 times its operand, with a gradient that is `slope` times that."""

    @staticmethod
    def forward(context, x, slope):
        context.slope = slope
        return 1e-6 * x

    @staticmethod
    def backward(context, gradient):
        return 1e-6 * context.slope * gradient, None


def softmax_that_gives_up(x):
    result = x.float().softmax(-1).to(x.dtype) if x.element_size() == 2 else x.softmax(-1)
    return result * 0 if x.shape[-1] >= 256 and x.element_size() == 2 else result


def summed_in_its_own_dtype(x):
    total = x.new_zeros(())
    for each in x.detach()[:600]:
        total = total + each
    return total


def wrong_beside_a_nan(x):
    result = x.sqrt()
    return result * 2 if result.isnan().any() and x.dtype == torch.float32 else result


def slight_and_gross(x):
    if x.dtype == torch.float64:
        return x.exp()
    return x.exp() * (2 if x.shape[0] > 100 else 1.0001)


def max_that_drops_ties(x):
    """Equal elements may share its gradient in any way, but a stride of 0 makes it half as large."""
    result = x.max()
    return result if x.stride(0) else (result + result.detach()) / 2
