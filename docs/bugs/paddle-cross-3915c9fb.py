# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to complex64."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""cross, when x is int64, y is complex64: backward is killed by SIGSEGV."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute():
    x = paddle.to_tensor(np.array([-8, 4, 3], "int64"))
    y = paddle.to_tensor(np.array([0.625-1.875j, -0.875-0.375j, -0.375+3.125j], "complex64"))
    dim = -1
    gradient = paddle.to_tensor(np.array([-0.375-2.875j, -3.875-3.375j, 2.625-1.875j], "complex64"))
    y.stop_gradient = False
    result = paddle.cross(x, y, dim)
    paddle.autograd.backward([result], [gradient])
    print(y.grad)


def compute_2():
    x = paddle.to_tensor(np.array([-3.75+1.75j, 1.75+2.25j, 1.25-3.25j], "complex64"))
    y = paddle.to_tensor(np.array([0.625-1.875j, -0.875-0.375j, -0.375+3.125j], "complex64"))
    dim = -1
    gradient = paddle.to_tensor(np.array([-0.375-2.875j, -3.875-3.375j, 2.625-1.875j], "complex64"))
    x.stop_gradient = False
    y.stop_gradient = False
    result = paddle.cross(x, y, dim)
    paddle.autograd.backward([result], [gradient])
    print(x.grad, y.grad)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
