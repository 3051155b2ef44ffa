# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""hypot, when the dtype is complex64, x holds zeros and whole numbers, y holds zeros and whole numbers: result
holds 1.31134e-07-3j, but should hold 1.83697e-16+3j as in a wider dtype.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, y):
    result = paddle.hypot(x, y)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([[[-4 + 2j, 0j], [1 - 3j, 3 + 1j]], [[-2 + 0j, 4 + 0j], [3 + 3j, 0j]]], "complex64"))
    y = paddle.to_tensor(np.array([[[1 - 2j, -1 + 0j], [3j, 2 + 1j]], [[-1 + 0j, 0j], [-2 - 3j, 3j]]], "complex64"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array([[[-4 + 2j, 0j], [1 - 3j, 3 + 1j]], [[-2 + 0j, 4 + 0j], [3 + 3j, 0j]]], "complex128"))
    y = paddle.to_tensor(np.array([[[1 - 2j, -1 + 0j], [3j, 2 + 1j]], [[-1 + 0j, 0j], [-2 - 3j, 3j]]], "complex128"))
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00107)


def control(device):
    x = paddle.to_tensor(np.array([[[-4.0, 0.0], [1.0, 3.0]], [[-2.0, 4.0], [3.0, 0.0]]], "float32"))
    y = paddle.to_tensor(np.array([[[1.0, -1.0], [0.0, 2.0]], [[-1.0, 0.0], [-2.0, 0.0]]], "float32"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array([[[-4.0, 0.0], [1.0, 3.0]], [[-2.0, 4.0], [3.0, 0.0]]], "float64"))
    y = paddle.to_tensor(np.array([[[1.0, -1.0], [0.0, 2.0]], [[-1.0, 0.0], [-2.0, 0.0]]], "float64"))
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
