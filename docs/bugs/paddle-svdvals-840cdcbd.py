# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) Input\\(X\\) and Input\\(Y\\) has error dim\\. X_broadcast's shape\\[\\d+\\] must be equal to Y_broadcast's s"] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""svdvals, when x has shape (2, 2, 3, 1): backward raises ValueError: (InvalidArgument) Input(X) and Input(Y) has
error dim. X_broadcast's shape[1] must be equal to Y_broadcast's shape[1], or X_broadcast's shape[1] <= 1, or
Y_broadcast's shape[1] <= 1, but received X_broadcast's shape[1] = [2]received Y_broad.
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


def compute(x, gradient):
    x.stop_gradient = False
    result = paddle.linalg.svdvals(x)
    paddle.autograd.backward([result], [gradient])
    print(x.grad)


def trigger(device):
    x = paddle.to_tensor(np.array([[[[1.0625], [0.4375], [0.3125]], [[2.6875], [-0.4375], [0.9375]]], [[[2.8125], [-0.8125], [0.0625]], [[1.4375], [-0.6875], [-0.3125]]]], "float32"))
    gradient = paddle.to_tensor(np.array([[-0.375], [-3.875], [2.625], [3.125]], "float32"))
    compute(x, gradient)


def control(device):
    x = paddle.to_tensor(np.array(2 * spread((4, 5, 3), 0) - 1 + 4 * np.eye(5, 3)).astype("float32"))
    gradient = paddle.to_tensor(np.array([[-0.375, -3.875, 2.625], [3.125, -2.375, 2.125], [0.625, 1.125, 3.625], [0.125, -1.375, -0.875]], "float32"))
    compute(x, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
