# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) Input dimension size should be equal to \\d+, but received dimension size is \\d+\\."] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""setitem/integer, when x has shape (1, 2, 1), y has shape (1, 1): backward raises ValueError: (InvalidArgument)
Input dimension size should be equal to 2, but received dimension size is 1.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def spread(shape, seed):
    """Distinct numbers between 0 and 1, shuffled."""
    index = np.arange(int(np.prod(shape)))
    slots = max(16, 1 << (index.size - 1).bit_length())
    order = (2 * index**2 + (2 * seed + 1) * index + seed) * (int(slots * 0.618) | 1) % slots
    return ((order + (4, 2, 6, 1, 3, 5, 7)[seed % 7] / 8) / slots).reshape(shape)


def to_bfloat16(values):
    """float32 numbers that bfloat16 holds exactly."""
    return np.array(np.array(values, "float32").view("uint32") & 0xFFFF0000, "uint32").view("float32")


def compute(x, y, gradient):
    y.stop_gradient = False
    x[-1] = y
    result = x
    paddle.autograd.backward([result], [gradient])
    print(y.grad)


def trigger(device):
    x = paddle.to_tensor(np.array([[[-3.75], [1.75]]], "float32"))
    y = paddle.to_tensor(np.array([[0.625]], "float32"))
    gradient = paddle.to_tensor(np.array([[[-0.375], [-3.875]]], "float32"))
    compute(x, y, gradient)


def control(device):
    x = paddle.to_tensor(np.array(8 * spread((5, 4, 3), 0) - 4).astype("float32"))
    y = paddle.to_tensor(np.array([[0.625, -0.875, -0.375], [2.125, -1.375, -2.875], [-2.375, 0.125, -3.375], [3.125, 3.625, -1.875]], "float32"))
    gradient = paddle.to_tensor(to_bfloat16(8 * spread((5, 4, 3), 15) - 4))
    compute(x, y, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
