# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# op = "setitem"
# workaround = "Give y the shape (1, 1), and pass start=1."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""setitem/mixed: y.grad holds 4.68553e-310, but should hold -3.875 by finite differences (off by 100%)."""

import numpy as np
import paddle

paddle.set_device("cpu")


def trigger(device):
    x = paddle.to_tensor([[[-3.75, 1.75]]], "float64")
    i = paddle.to_tensor([0])
    y = paddle.to_tensor([[-2.625, -3.125]], "float64")
    y.stop_gradient = False
    first = 0
    start = None
    stop = None
    step = None
    x[first, i, start:stop:step] = y
    result = x
    gradient = paddle.to_tensor([[[-0.375, -3.875]]], "float64")
    result.backward(gradient)
    np.testing.assert_allclose(np.ravel(y.grad.numpy())[1], -3.8749999999999942, rtol=0, atol=0.035)  # by finite differences


def control(device):
    x = paddle.to_tensor([[[-3.75, 1.75]]], "float64")
    i = paddle.to_tensor([0])
    y = paddle.to_tensor([[-2.625]], "float64")
    y.stop_gradient = False
    first = 0
    start = 1
    stop = None
    step = None
    x[first, i, start:stop:step] = y
    result = x
    gradient = paddle.to_tensor([[[-0.375, -3.875]]], "float64")
    result.backward(gradient)
    np.testing.assert_allclose(y.grad.numpy(), [[-3.875]], rtol=1.1e-05, atol=4.1e-05)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
