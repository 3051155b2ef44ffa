# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast y to int64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""remainder, when x is int64, y is a Python float: result holds 1, but should hold 1.625 as in a wider dtype."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, y):
    result = paddle.remainder(x, y)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array(-2, "int64"))
    y = 3.625
    got = compute(x, y)
    x = paddle.to_tensor(np.array(-2.0, "float64"))
    y = 3.625
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0, atol=5.53e-05)


def control(device):
    x = paddle.to_tensor(np.array(-2, "int64"))
    y = paddle.to_tensor(np.array(8, "int64"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array(-2.0, "float64"))
    y = paddle.to_tensor(np.array(8.0, "float64"))
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0, atol=7e-09)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
