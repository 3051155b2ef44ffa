# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast y to int64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""equal, when x is int64, y is a Python float, in the operator form: result holds False, but should hold True as
from the plain call.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(y):
    x = paddle.to_tensor(
        np.array([[[3], [2], [5]], [[-5], [7], [6]], [[-8], [-1], [-6]], [[-7], [-4], [4]], [[-2], [-3], [1]]], "int64")
    )
    result = x == y
    return to_numpy(result)


def compute_2(y):
    x = paddle.to_tensor(
        np.array([[[3], [2], [5]], [[-5], [7], [6]], [[-8], [-1], [-6]], [[-7], [-4], [4]], [[-2], [-3], [1]]], "int64")
    )
    result = paddle.equal(x, y)
    return to_numpy(result)


def trigger(device):
    y = -2.375
    got = compute(y)
    y = -2.375
    want = compute_2(y)
    np.testing.assert_array_equal(got, want != 0)


def control(device):
    y = paddle.to_tensor(
        np.array([[[-5], [-4], [2]], [[-6], [8], [-8]], [[-3], [7], [4]], [[5], [-7], [3]], [[-1], [1], [6]]], "int64")
    )
    got = compute(y)
    y = paddle.to_tensor(
        np.array([[[-5], [-4], [2]], [[-6], [8], [-8]], [[-3], [7], [4]], [[5], [-7], [3]], [[-1], [1], [6]]], "int64")
    )
    want = compute_2(y)
    np.testing.assert_array_equal(got, want != 0)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
