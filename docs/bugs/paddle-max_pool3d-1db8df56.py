# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""max_pool3d/values, when stride is 2, padding is 1, ceil is True, x has shape (1, 1, 3, 3, 3): x.grad holds
3.3125, but should hold 0 by finite differences. No variation of the call passes, so the control stops short of the
failing step.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute():
    x = paddle.to_tensor(np.array([[[[[-3.875, 2.375, 3.625], [-0.125, -0.875, 1.375], [-1.375, -1.125, 2.125]], [[0.375, 1.625, -2.125], [-2.875, -0.625, -3.375], [-3.125, 0.125, -1.625]], [[-0.375, 3.875, 3.125], [-2.625, 2.625, 2.875], [-1.875, -3.625, -2.375]]]]], "float64"))
    kernel = 2
    stride = 2
    padding = 1
    ceil = True
    gradient = paddle.to_tensor(np.array([[[[[3.3125, 0.0625, -0.1875], [2.5625, 0.3125, 1.0625], [-3.1875, 3.5625, -2.6875]], [[2.0625, 1.8125, -3.4375], [2.3125, 3.0625, -1.1875], [-2.4375, -0.6875, -3.9375]], [[3.8125, -1.4375, -3.6875], [-2.9375, 0.8125, -0.4375], [1.3125, -1.9375, -2.1875]]]]], "float64"))
    x.stop_gradient = False
    result = F.max_pool3d(x, kernel, stride, padding, ceil_mode=ceil)
    paddle.autograd.backward([result], [gradient])
    return to_numpy(x.grad)


def by_finite_differences():
    x = np.array([[[[[-3.875, 2.375, 3.625], [-0.125, -0.875, 1.375], [-1.375, -1.125, 2.125]], [[0.375, 1.625, -2.125], [-2.875, -0.625, -3.375], [-3.125, 0.125, -1.625]], [[-0.375, 3.875, 3.125], [-2.625, 2.625, 2.875], [-1.875, -3.625, -2.375]]]]], "float32").astype("float64")
    kernel = 2
    stride = 2
    padding = 1
    ceil = True
    def loss(values):
        x = paddle.to_tensor(np.array(values))
        result = F.max_pool3d(x, kernel, stride, padding, ceil_mode=ceil)
        return np.real((to_numpy(result) * np.array([[[[[3.3125, 0.0625, -0.1875], [2.5625, 0.3125, 1.0625], [-3.1875, 3.5625, -2.6875]], [[2.0625, 1.8125, -3.4375], [2.3125, 3.0625, -1.1875], [-2.4375, -0.6875, -3.9375]], [[3.8125, -1.4375, -3.6875], [-2.9375, 0.8125, -0.4375], [1.3125, -1.9375, -2.1875]]]]], "float32").astype("float64")).sum())

    steps = np.eye(x.size).reshape(-1, *x.shape) * 0.000244140625
    slopes = [(loss(x + step) - loss(x - step)) / 0.00048828125 for step in steps]
    return np.reshape(slopes, x.shape)


def compute_2():
    x = paddle.to_tensor(np.array([[[[[-3.875, 2.375, 3.625], [-0.125, -0.875, 1.375], [-1.375, -1.125, 2.125]], [[0.375, 1.625, -2.125], [-2.875, -0.625, -3.375], [-3.125, 0.125, -1.625]], [[-0.375, 3.875, 3.125], [-2.625, 2.625, 2.875], [-1.875, -3.625, -2.375]]]]], "float32"))
    kernel = 2
    stride = 2
    padding = 1
    ceil = True
    result = F.max_pool3d(x, kernel, stride, padding, ceil_mode=ceil)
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
