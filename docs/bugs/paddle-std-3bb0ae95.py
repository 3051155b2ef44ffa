# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""std, when the dtype is int64: result holds 1.58114, but should hold 1.5 as in a wider dtype."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    dim = -1
    keepdim = False
    unbiased = False
    result = paddle.std(x, dim, unbiased, keepdim)
    return to_numpy(result)


def compute_2(x):
    dim = -1
    keepdim = False
    unbiased = False
    x.stop_gradient = False
    result = paddle.std(x, dim, unbiased, keepdim)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([[-8, 4], [3, 6]], "int64"))
    got = compute(x)
    x = paddle.to_tensor(np.array([[-8.0, 4.0], [3.0, 6.0]], "float64"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00606)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float32"))
    got = compute_2(x)
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float64"))
    want = compute_2(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00275)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
