# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast i to int64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""gather/rows, when i is int16: result has shape (1, 1, 0), but should have (1, 1) as in a wider dtype."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, i):
    dim = -1
    result = paddle.gather(x, i, dim)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([[-3.75]], "float32"))
    i = paddle.to_tensor(np.array([0], "int16"))
    got = compute(x, i)
    x = paddle.to_tensor(np.array([[-3.75]], "float64"))
    i = paddle.to_tensor(np.array([0], "int64"))
    want = compute(x, i)
    assert got.squeeze().shape == want.squeeze().shape, (got.shape, want.shape)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75]], "float32"))
    i = paddle.to_tensor(np.array([0], "int64"))
    got = compute(x, i)
    x = paddle.to_tensor(np.array([[-3.75]], "float64"))
    i = paddle.to_tensor(np.array([0], "int64"))
    want = compute(x, i)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
