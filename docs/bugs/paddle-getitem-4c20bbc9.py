# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""getitem/inner, when x has shape (2, 1), i has shape (0,): result has shape (1, 0), but should have (2, 0) as in
NumPy.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(i):
    x = paddle.to_tensor(np.array([[-3.75], [1.75]], "float32"))
    result = x[..., i]
    return to_numpy(result)


def in_numpy(i):
    x = np.array([[-3.75], [1.75]], "float32").astype("float64")
    result = x[..., i]
    return np.asarray(result)


def trigger(device):
    i = paddle.to_tensor(np.zeros((0,), "int64"))
    got = compute(i)
    i = np.zeros((0,), "int64")
    want = in_numpy(i)
    assert got.squeeze().shape == want.squeeze().shape, (got.shape, want.shape)


def control(device):
    i = paddle.to_tensor(np.array([0, 0, 0, 0, 0], "int64"))
    got = compute(i)
    i = np.array([0, 0, 0, 0, 0], "int64")
    want = in_numpy(i)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
