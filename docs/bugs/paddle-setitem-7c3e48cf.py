# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""setitem/index, when x is stepped: forward is killed by SIGABRT."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x):
    i = paddle.to_tensor(np.array([1], "int64"))
    y = paddle.to_tensor(np.array([[-2.625, -3.125]], "float32"))
    x[i] = y
    result = x
    print(result)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75, 99.0, 1.75, 99.0, 1.25, 99.0, 2.75, 99.0, 99.0], "float32")).as_strided([2, 2], [4, 2])
    compute(x)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float32"))
    compute(x)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
