# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""getitem/list, when x has shape (0,): forward is killed by SIGSEGV."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x):
    i = [0]
    result = x[..., i]
    print(result)


def trigger(device):
    x = paddle.to_tensor(np.zeros((0,), "float32"))
    compute(x)


def control(device):
    x = paddle.to_tensor(np.array([-3.75, 1.75, 1.25], "float32"))
    compute(x)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
