# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast y to int64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""remainder, when x is int64, y is a Python float, in the operator form: result holds -2.375, but should hold -2 as
from the plain call.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(y):
    x = paddle.to_tensor(np.array(1, "int64"))
    result = x % y
    return to_numpy(result)


def compute_2(y):
    x = paddle.to_tensor(np.array(1, "int64"))
    result = paddle.remainder(x, y)
    return to_numpy(result)


def trigger(device):
    y = -3.375
    got = compute(y)
    y = -3.375
    want = compute_2(y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00105)


def control(device):
    y = paddle.to_tensor(np.array(-7, "int64"))
    got = compute(y)
    y = paddle.to_tensor(np.array(-7, "int64"))
    want = compute_2(y)
    np.testing.assert_array_equal(got, want)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
