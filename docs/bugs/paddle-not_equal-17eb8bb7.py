# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""not_equal, when x holds its dtype's limits, y holds its dtype's limits: result holds False, but should hold True
as in NumPy.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, y):
    result = paddle.not_equal(x, y)
    return to_numpy(result)


def in_numpy(x, y):
    result = np.not_equal(x, y)
    return np.asarray(result)


def trigger(device):
    x = paddle.to_tensor(np.array([[3.4028234663852886e+38, 1.0000001192092896], [-1.1754943508222875e-38, -1.0]], "float32"))
    y = paddle.to_tensor(np.array([[-1.1754943508222875e-38, 1.1754943508222875e-38], [1.1754943508222875e-38, 1.0000001192092896]], "float32"))
    got = compute(x, y)
    x = np.array([[3.4028234663852886e+38, 1.0000001192092896], [-1.1754943508222875e-38, -1.0]], "float32").astype("longdouble")
    y = np.array([[-1.1754943508222875e-38, 1.1754943508222875e-38], [1.1754943508222875e-38, 1.0000001192092896]], "float32").astype("longdouble")
    want = in_numpy(x, y)
    np.testing.assert_array_equal(got, want != 0)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float32"))
    y = paddle.to_tensor(np.array([[0.625, -0.875], [-0.375, 2.125]], "float32"))
    got = compute(x, y)
    x = np.array([[-3.75, 1.75], [1.25, 2.75]], "float32").astype("float64")
    y = np.array([[0.625, -0.875], [-0.375, 2.125]], "float32").astype("float64")
    want = in_numpy(x, y)
    np.testing.assert_array_equal(got, want != 0)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
