# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""diagonal_scatter, when x is float16, y is float32: result holds 0, but should hold 0.625 as in a wider dtype."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, y):
    result = paddle.diagonal_scatter(x, y)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([[-3.75]], "float16"))
    y = paddle.to_tensor(np.array([0.625], "float32"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array([[-3.75]], "float64"))
    y = paddle.to_tensor(np.array([0.625], "float64"))
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0.03, atol=0.03)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75]], "float32"))
    y = paddle.to_tensor(np.array([0.625], "float32"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array([[-3.75]], "float64"))
    y = paddle.to_tensor(np.array([0.625], "float64"))
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
