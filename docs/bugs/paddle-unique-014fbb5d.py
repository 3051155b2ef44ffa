# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""unique/axis, when dim is -2, x has shape (1, 1): forward is killed by SIGABRT."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(dim):
    x = paddle.to_tensor(np.array([[-3.75]], "float32"))
    result = paddle.unique(x, axis=dim)
    print(result)


def trigger(device):
    dim = -2
    compute(dim)


def control(device):
    dim = -1
    compute(dim)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
