# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""mse_loss, when the dtype is int64: result holds 38, but should hold 38.25 as in a wider dtype."""

import numpy as np
import paddle
import paddle.nn.functional as F

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, y):
    reduction = "mean"
    result = F.mse_loss(x, y, reduction=reduction)
    return to_numpy(result)


def compute_2(x, y):
    reduction = "mean"
    x.stop_gradient = False
    y.stop_gradient = False
    result = F.mse_loss(x, y, reduction=reduction)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([[-8, 4], [3, 6]], "int64"))
    y = paddle.to_tensor(np.array([[2, -2], [-1, 5]], "int64"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array([[-8.0, 4.0], [3.0, 6.0]], "float64"))
    y = paddle.to_tensor(np.array([[2.0, -2.0], [-1.0, 5.0]], "float64"))
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0, atol=3.93e-08)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float32"))
    y = paddle.to_tensor(np.array([[0.625, -0.875], [-0.375, 2.125]], "float32"))
    got = compute_2(x, y)
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float64"))
    y = paddle.to_tensor(np.array([[0.625, -0.875], [-0.375, 2.125]], "float64"))
    want = compute_2(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00727)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
