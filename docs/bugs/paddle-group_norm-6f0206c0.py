# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# op = "group_norm"
# workaround = "Pass weight."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""group_norm: x.grad holds -1225.38, but should hold 0 by finite differences."""

import numpy as np
import paddle
import paddle.nn.functional as F

paddle.set_device("cpu")


def trigger(device):
    x = paddle.to_tensor([[[[-3.75]], [[1.75]]]], "float64")
    x.stop_gradient = False
    num_groups = 2
    channels_last = False
    result = F.group_norm(x, num_groups, data_format='NHWC' if channels_last else 'NCHW')
    gradient = paddle.to_tensor([[[[-0.375]], [[-3.875]]]], "float64")
    result.backward(gradient)
    np.testing.assert_allclose(np.ravel(x.grad.numpy())[1], 0.0, rtol=0, atol=0.013)  # by finite differences


def control(device):
    x = paddle.to_tensor([[[[-3.75]], [[1.75]]]], "float64")
    x.stop_gradient = False
    weight = paddle.to_tensor([0.625, -0.875], "float64")
    weight.stop_gradient = False
    num_groups = 2
    channels_last = False
    result = F.group_norm(x, num_groups, weight=weight, data_format='NHWC' if channels_last else 'NCHW')
    gradient = paddle.to_tensor([[[[-0.375]], [[-3.875]]]], "float64")
    result.backward(gradient)
    np.testing.assert_allclose(x.grad.numpy(), [[[[0.0]], [[0.0]]]], rtol=1.1e-05, atol=1.1e-05)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
