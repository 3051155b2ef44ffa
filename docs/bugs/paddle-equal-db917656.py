# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast y to int64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""equal, when x is int64, y is a Python float: result holds True, but should hold False as in a wider dtype."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, y):
    result = paddle.equal(x, y)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([[-4], [-1], [7], [2]], "int64"))
    y = 2.625
    got = compute(x, y)
    x = paddle.to_tensor(np.array([[-4.0], [-1.0], [7.0], [2.0]], "float64"))
    y = 2.625
    want = compute(x, y)
    np.testing.assert_array_equal(got, want != 0)


def control(device):
    x = paddle.to_tensor(np.array([[-4], [-1], [7], [2]], "int64"))
    y = paddle.to_tensor(np.array([[6], [-6], [4], [1]], "int64"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array([[-4.0], [-1.0], [7.0], [2.0]], "float64"))
    y = paddle.to_tensor(np.array([[6.0], [-6.0], [4.0], [1.0]], "float64"))
    want = compute(x, y)
    np.testing.assert_array_equal(got, want != 0)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
