# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""var, when the dtype is complex64: result holds 7.5+1.375j, but should hold 7.625 as in NumPy."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    dim = -1
    keepdim = False
    unbiased = False
    result = paddle.var(x, dim, unbiased, keepdim)
    return to_numpy(result)


def in_numpy(x):
    dim = -1
    keepdim = False
    unbiased = False
    result = np.var(x, dim, ddof=int(unbiased), keepdims=keepdim)
    return np.asarray(result)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75+1.75j, 1.75+2.25j], "complex64"))
    got = compute(x)
    x = np.array([-3.75+1.75j, 1.75+2.25j], "complex64").astype("complex128")
    want = in_numpy(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00768)


def control(device):
    x = paddle.to_tensor(np.array([-3.75, 1.75], "float32"))
    got = compute(x)
    x = np.array([-3.75, 1.75], "float32").astype("float64")
    want = in_numpy(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00756)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
