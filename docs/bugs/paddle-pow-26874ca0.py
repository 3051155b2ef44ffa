# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast y to int64."
# devices = ["cpu"]
# symptom = { outcome = "timeout" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""pow, when x is int64, y is a Python float: forward does not finish."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(y):
    x = paddle.to_tensor(np.array(13, "int64"))
    result = paddle.pow(x, y)
    print(result)


def trigger(device):
    y = -1.375
    compute(y)


def control(device):
    y = paddle.to_tensor(np.array(-3, "int64"))
    compute(y)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
