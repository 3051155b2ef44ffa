# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""crop, when x has shape (0, 2): x.grad is float32 of shape (0, 1), but should be float32 of shape (0, 2)."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x, shape, gradient):
    x.stop_gradient = False
    result = paddle.crop(x, shape, [0, 1])
    paddle.autograd.backward([result], [gradient])
    assert x.grad.dtype == x.dtype, x.grad.dtype
    assert list(x.grad.shape) == list(x.shape), x.grad.shape


def trigger(device):
    x = paddle.to_tensor(np.zeros((0, 2), "float32"))
    shape = [0, 1]
    gradient = paddle.to_tensor(np.zeros((0, 1), "float32"))
    compute(x, shape, gradient)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75], [-1.75, 3.75]], "float32"))
    shape = [3, 1]
    gradient = paddle.to_tensor(np.array([[-0.375], [-3.875], [2.625]], "float32"))
    compute(x, shape, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
