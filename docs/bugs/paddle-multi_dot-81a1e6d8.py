# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""multi_dot, when x is float64, y is float32, z is float32, x has shape (0, 1), y has shape (1, 1), z has shape (1,
1): y.grad is float64 of shape (1, 1), but should be float32 of shape (1, 1).
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x, gradient):
    y = paddle.to_tensor(np.array([[0.625]], "float32"))
    z = paddle.to_tensor(np.array([[-2.625]], "float32"))
    x.stop_gradient = False
    y.stop_gradient = False
    z.stop_gradient = False
    result = paddle.linalg.multi_dot([x, y, z])
    paddle.autograd.backward([result], [gradient])
    assert y.grad.dtype == y.dtype, y.grad.dtype
    assert list(y.grad.shape) == list(y.shape), y.grad.shape


def trigger(device):
    x = paddle.to_tensor(np.zeros((0, 1), "float64"))
    gradient = paddle.to_tensor(np.zeros((0, 1), "float64"))
    compute(x, gradient)


def control(device):
    x = paddle.to_tensor(np.zeros((0, 1), "float32"))
    gradient = paddle.to_tensor(np.zeros((0, 1), "float32"))
    compute(x, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
