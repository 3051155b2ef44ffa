# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""ldexp, when x is complex64, y is float32: result holds 0.5, but should hold 0.5+11.5j as in NumPy."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    y = paddle.to_tensor(np.array(2.0, "float32"))
    result = paddle.ldexp(x, y)
    return to_numpy(result)


def in_numpy(x):
    y = np.array(2.0, "float32").astype("float64")
    result = np.multiply(x, 2**y)
    return np.asarray(result)


def trigger(device):
    x = paddle.to_tensor(np.array(0.125+2.875j, "complex64"))
    got = compute(x)
    x = np.array(0.125+2.875j, "complex64").astype("complex128")
    want = in_numpy(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00101)


def control(device):
    x = paddle.to_tensor(np.array(0.125, "float32"))
    got = compute(x)
    x = np.array(0.125, "float32").astype("float64")
    want = in_numpy(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
