# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""max_pool2d/values, when stride is 2, padding is 1, ceil is True: x.grad holds -0.375, but should hold 0 by finite
differences. No variation of the call passes, so the control stops short of the failing step.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute():
    x = paddle.to_tensor(np.array([[[[-3.75, 1.75, 1.25], [2.75, -1.75, 3.75], [3.25, -3.25, 0.25]]]], "float64"))
    kernel = 2
    stride = 2
    padding = 1
    ceil = True
    gradient = paddle.to_tensor(np.array([[[[-0.375, -3.875, 2.625], [3.125, -2.375, 2.125], [0.625, 1.125, 3.625]]]], "float64"))
    x.stop_gradient = False
    result = F.max_pool2d(x, kernel, stride, padding, ceil_mode=ceil)
    paddle.autograd.backward([result], [gradient])
    return to_numpy(x.grad)


def by_finite_differences():
    x = np.array([[[[-3.75, 1.75, 1.25], [2.75, -1.75, 3.75], [3.25, -3.25, 0.25]]]], "float32").astype("float64")
    kernel = 2
    stride = 2
    padding = 1
    ceil = True
    def loss(values):
        x = paddle.to_tensor(np.array(values))
        result = F.max_pool2d(x, kernel, stride, padding, ceil_mode=ceil)
        return np.real((to_numpy(result) * np.array([[[[-0.375, -3.875, 2.625], [3.125, -2.375, 2.125], [0.625, 1.125, 3.625]]]], "float32").astype("float64")).sum())

    steps = np.eye(x.size).reshape(-1, *x.shape) * 0.000244140625
    slopes = [(loss(x + step) - loss(x - step)) / 0.00048828125 for step in steps]
    return np.reshape(slopes, x.shape)


def compute_2():
    x = paddle.to_tensor(np.array([[[[-3.75, 1.75, 1.25], [2.75, -1.75, 3.75], [3.25, -3.25, 0.25]]]], "float32"))
    kernel = 2
    stride = 2
    padding = 1
    ceil = True
    result = F.max_pool2d(x, kernel, stride, padding, ceil_mode=ceil)
    print(result)


def trigger(device):
    got = compute()
    want = by_finite_differences()
    np.testing.assert_allclose(got, want, rtol=0.02, atol=0.02)


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
