# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""matmul, when x is int64, y is float32, in the operator form: result holds 0, but should hold -5 as in a wider
dtype.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, y):
    result = x @ y
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([[-8]], "int64"))
    y = paddle.to_tensor(np.array([[0.625]], "float32"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array([[-8.0]], "float64"))
    y = paddle.to_tensor(np.array([[0.625]], "float64"))
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0, atol=7.63e-05)


def control(device):
    x = paddle.to_tensor(np.array([[-8]], "int64"))
    y = paddle.to_tensor(np.array([[1.0]], "float32"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array([[-8.0]], "float64"))
    y = paddle.to_tensor(np.array([[1.0]], "float64"))
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0, atol=9e-09)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
