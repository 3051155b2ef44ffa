# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""max_pool1d, when x holds NaN or infinity, x has shape (1, 1, 3): backward is killed by SIGABRT."""

import numpy as np
import paddle
import paddle.nn.functional as F

paddle.set_device("cpu")


def compute(x):
    kernel = 2
    stride = 1
    padding = 0
    gradient = paddle.to_tensor(np.array([[[-2.875, -3.375]]], "float32"))
    x.stop_gradient = False
    result = F.max_pool1d(x, kernel, stride, padding, return_mask=True)
    paddle.autograd.backward([result[0]], [gradient])
    print(x.grad)


def trigger(device):
    x = paddle.to_tensor(np.array([[[1.75, -np.inf, np.nan]]], "float32"))
    compute(x)


def control(device):
    x = paddle.to_tensor(np.array([[[1.75, 2.25, -3.25]]], "float32"))
    compute(x)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
