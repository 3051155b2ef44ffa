# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""cross, when x needs no gradient: backward is killed by SIGSEGV."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute():
    x = paddle.to_tensor(np.array([-3.75, 1.75, 1.25], "float32"))
    y = paddle.to_tensor(np.array([0.625, -0.875, -0.375], "float32"))
    dim = -1
    gradient = paddle.to_tensor(np.array([-0.375, -3.875, 2.625], "float32"))
    y.stop_gradient = False
    result = paddle.cross(x, y, dim)
    paddle.autograd.backward([result], [gradient])
    print(y.grad)


def compute_2():
    x = paddle.to_tensor(np.array([-3.75, 1.75, 1.25], "float32"))
    y = paddle.to_tensor(np.array([0.625, -0.875, -0.375], "float32"))
    dim = -1
    gradient = paddle.to_tensor(np.array([-0.375, -3.875, 2.625], "float32"))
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
