# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) Required tensor shall not be nullptr, but received nullptr\\."] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""inner, when y needs no gradient, x has shape (1, 2), y has shape (0, 2): backward raises ValueError:
(InvalidArgument) Required tensor shall not be nullptr, but received nullptr.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute():
    x = paddle.to_tensor(np.array([[-3.75, 1.75]], "float32"))
    y = paddle.to_tensor(np.zeros((0, 2), "float32"))
    gradient = paddle.to_tensor(np.zeros((1, 0), "float32"))
    x.stop_gradient = False
    result = paddle.inner(x, y)
    paddle.autograd.backward([result], [gradient])
    print(x.grad)


def compute_2():
    x = paddle.to_tensor(np.array([[-3.75, 1.75]], "float32"))
    y = paddle.to_tensor(np.zeros((0, 2), "float32"))
    gradient = paddle.to_tensor(np.zeros((1, 0), "float32"))
    x.stop_gradient = False
    y.stop_gradient = False
    result = paddle.inner(x, y)
    paddle.autograd.backward([result], [gradient])
    print(x.grad, y.grad)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
