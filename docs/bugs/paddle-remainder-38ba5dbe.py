# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""remainder, when the dtype is int64, x holds its dtype's limits, y holds its dtype's limits: forward is killed by
SIGFPE.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute():
    x = paddle.to_tensor(np.array([[[-9223372036854775808, -9223372036854775808], [-1, -9223372036854775807], [9223372036854775807, 9223372036854775807], [1, 9223372036854775806]], [[1, 1], [-9223372036854775807, -1], [9223372036854775806, 9223372036854775806], [-9223372036854775808, 9223372036854775807]]], "int64"))
    y = paddle.to_tensor(np.array([[[-9223372036854775807, -9223372036854775807], [-9223372036854775808, 1], [9223372036854775807, 1], [-9223372036854775807, 9223372036854775807]], [[-1, -1], [1, -9223372036854775808], [9223372036854775806, -9223372036854775808], [-1, 9223372036854775806]]], "int64"))
    result = paddle.remainder(x, y)
    print(result)


def compute_2():
    x = paddle.to_tensor(np.array([[[3.4028234663852886e+38, 3.4028234663852886e+38], [-3.4028234663852886e+38, 1.0000001192092896], [1.1754943508222875e-38, 1.1754943508222875e-38], [-1.1754943508222875e-38, -1.0]], [[-1.1754943508222875e-38, -1.1754943508222875e-38], [1.0000001192092896, -3.4028234663852886e+38], [-1.0, -1.0], [3.4028234663852886e+38, 1.1754943508222875e-38]]], "float32"))
    y = paddle.to_tensor(np.array([[[1.0000001192092896, 1.0000001192092896], [3.4028234663852886e+38, -1.1754943508222875e-38], [1.1754943508222875e-38, -1.1754943508222875e-38], [1.0000001192092896, 1.1754943508222875e-38]], [[-3.4028234663852886e+38, -3.4028234663852886e+38], [-1.1754943508222875e-38, 3.4028234663852886e+38], [-1.0, 3.4028234663852886e+38], [-3.4028234663852886e+38, -1.0]]], "float32"))
    x.stop_gradient = False
    y.stop_gradient = False
    result = paddle.remainder(x, y)
    print(result)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
