# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""multiplex, when x has shape (0, 1), y has shape (0, 1), i has shape (0, 1): backward is killed by SIGFPE."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x, y, i, gradient):
    y.stop_gradient = False
    result = paddle.multiplex([x, y], i)
    paddle.autograd.backward([result], [gradient])
    print(y.grad)


def trigger(device):
    x = paddle.to_tensor(np.zeros((0, 1), "float32"))
    y = paddle.to_tensor(np.zeros((0, 1), "float32"))
    i = paddle.to_tensor(np.zeros((0, 1), "int32"))
    gradient = paddle.to_tensor(np.zeros((0, 1), "float32"))
    compute(x, y, i, gradient)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75], [1.75], [1.25]], "float32"))
    y = paddle.to_tensor(np.array([[0.625], [-0.875], [-0.375]], "float32"))
    i = paddle.to_tensor(np.array([[0], [0], [0]], "int32"))
    gradient = paddle.to_tensor(np.array([[-0.375], [-3.875], [2.625]], "float32"))
    compute(x, y, i, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
