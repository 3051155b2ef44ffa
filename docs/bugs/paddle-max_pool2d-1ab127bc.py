# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""max_pool2d, when the dtype is float64, x holds large values: backward is killed by SIGABRT."""

import numpy as np
import paddle
import paddle.nn.functional as F

paddle.set_device("cpu")


def compute(x, gradient):
    kernel = 2
    stride = 1
    padding = 0
    x.stop_gradient = False
    result = F.max_pool2d(x, kernel, stride, padding, return_mask=True)
    paddle.autograd.backward([result[0]], [gradient])
    print(x.grad)


def trigger(device):
    x = paddle.to_tensor(np.array([[[[5.056011941800263e+307, 8.426686569667106e+307, -1.6853373139334212e+307], [-7.303128360378158e+307, -8.426686569667106e+307, -5.056011941800263e+307], [2.8088955232223686e+307, -2.8088955232223686e+307, -3.932453732511316e+307]]]], "float64"))
    gradient = paddle.to_tensor(np.array([[[[-2.375, -1.875], [0.625, -2.875]]]], "float64"))
    compute(x, gradient)


def control(device):
    x = paddle.to_tensor(np.array([[[[9.570441569651394e+37, 1.595073594941899e+38, -3.190147189883798e+37], [-1.3823971156163125e+38, -1.595073594941899e+38, -9.570441569651394e+37], [5.3169119831396635e+37, -5.3169119831396635e+37, -7.443676776395529e+37]]]], "float32"))
    gradient = paddle.to_tensor(np.array([[[[-2.375, -1.875], [0.625, -2.875]]]], "float32"))
    compute(x, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
