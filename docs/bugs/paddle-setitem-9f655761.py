# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""setitem/index, when the dtype is complex128: backward is killed by SIGSEGV."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x, y, gradient):
    i = paddle.to_tensor(np.array([0], "int64"))
    y.stop_gradient = False
    x[i] = y
    result = x
    paddle.autograd.backward([result], [gradient])
    print(y.grad)


def trigger(device):
    x = paddle.to_tensor(np.array([[-3.75+1.75j, 1.75+2.25j]], "complex128"))
    y = paddle.to_tensor(np.array([[-2.625+2.875j, -3.125-2.625j]], "complex128"))
    gradient = paddle.to_tensor(np.array([[-0.375-2.875j, -3.875-3.375j]], "complex128"))
    compute(x, y, gradient)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75, 1.75]], "float32"))
    y = paddle.to_tensor(np.array([[-2.625, -3.125]], "float32"))
    gradient = paddle.to_tensor(np.array([[-0.375, -3.875]], "float32"))
    compute(x, y, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
