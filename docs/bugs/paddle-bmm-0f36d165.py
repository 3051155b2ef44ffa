# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) Pointer A should not be null\\."] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""bmm, when x has shape (1, 0, 1), y has shape (1, 1, 1): backward raises ValueError: (InvalidArgument) Pointer A
should not be null.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x, gradient):
    y = paddle.to_tensor(np.array([[[0.625]]], "float32"))
    y.stop_gradient = False
    result = paddle.bmm(x, y)
    paddle.autograd.backward([result], [gradient])
    print(y.grad)


def trigger(device):
    x = paddle.to_tensor(np.zeros((1, 0, 1), "float32"))
    gradient = paddle.to_tensor(np.zeros((1, 0, 1), "float32"))
    compute(x, gradient)


def control(device):
    x = paddle.to_tensor(np.array([[[-3.75], [1.75], [1.25], [2.75]]], "float32"))
    gradient = paddle.to_tensor(np.array([[[-0.375], [-3.875], [2.625], [3.125]]], "float32"))
    compute(x, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
