# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "timeout" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""lcm, when y holds its dtype's limits: forward does not finish."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(y):
    x = paddle.to_tensor(np.array(2, "int64"))
    result = paddle.lcm(x, y)
    print(result)


def trigger(device):
    y = paddle.to_tensor(np.array(-9223372036854775808, "int64"))
    compute(y)


def control(device):
    y = paddle.to_tensor(np.array(-6, "int64"))
    compute(y)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
