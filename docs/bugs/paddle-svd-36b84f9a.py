# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""svd, when the dtype is complex64, x has shape (2, 1, 3, 1): x.grad is complex64 of shape (2, 2, 3, 1), but should
be complex64 of shape (2, 1, 3, 1).
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x):
    gradient = paddle.to_tensor(np.array([[[-0.375]], [[-3.875]]], "float32"))
    x.stop_gradient = False
    result = paddle.linalg.svd(x, full_matrices=False)[1]
    paddle.autograd.backward([result], [gradient])
    assert x.grad.dtype == x.dtype, x.grad.dtype
    assert list(x.grad.shape) == list(x.shape), x.grad.shape


def trigger(device):
    x = paddle.to_tensor(np.array([[[[1.0625+0j], [0.4375+0j], [0.3125+0j]]], [[[2.6875+0j], [-0.4375+0j], [0.9375+0j]]]], "complex64"))
    compute(x)


def control(device):
    x = paddle.to_tensor(np.array([[[[1.0625], [0.4375], [0.3125]]], [[[2.6875], [-0.4375], [0.9375]]]], "float32"))
    compute(x)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
