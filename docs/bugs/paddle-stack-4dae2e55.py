# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""stack, when x needs no gradient, x has shape (0, 1), y has shape (0, 1): backward is killed by SIGSEGV."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute():
    x = paddle.to_tensor(np.zeros((0, 1), "float32"))
    y = paddle.to_tensor(np.zeros((0, 1), "float32"))
    dim = -1
    gradient = paddle.to_tensor(np.zeros((0, 1, 2), "float32"))
    y.stop_gradient = False
    result = paddle.stack([x, y], dim)
    paddle.autograd.backward([result], [gradient])
    print(y.grad)


def compute_2():
    x = paddle.to_tensor(np.zeros((0, 1), "float32"))
    y = paddle.to_tensor(np.zeros((0, 1), "float32"))
    dim = -1
    gradient = paddle.to_tensor(np.zeros((0, 1, 2), "float32"))
    x.stop_gradient = False
    y.stop_gradient = False
    result = paddle.stack([x, y], dim)
    paddle.autograd.backward([result], [gradient])
    print(x.grad, y.grad)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
