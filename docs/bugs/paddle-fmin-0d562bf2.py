# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""fmin, when the dtype is int32, y holds large values: result holds -49557316, but should hold -4.95573e+07 as in a
wider dtype.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, y):
    result = paddle.fmin(x, y)
    return to_numpy(result)


def compute_2(x, y):
    x.stop_gradient = False
    y.stop_gradient = False
    result = paddle.fmin(x, y)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array(5, "int32"))
    y = paddle.to_tensor(np.array(-49557315, "int32"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array(5.0, "float64"))
    y = paddle.to_tensor(np.array(-49557315.0, "float64"))
    want = compute(x, y)
    np.testing.assert_array_equal(got, want)


def control(device):
    x = paddle.to_tensor(np.array(2.25, "float32"))
    y = paddle.to_tensor(np.array(-5.84860318145363e+37, "float32"))
    got = compute_2(x, y)
    x = paddle.to_tensor(np.array(2.25, "float64"))
    y = paddle.to_tensor(np.array(-5.84860318145363e+37, "float64"))
    want = compute_2(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=2.35e-38)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
