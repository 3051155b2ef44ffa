# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""deg2rad, when the dtype is int16: result holds 0, but should hold -0.139626 as in a wider dtype."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    result = paddle.deg2rad(x)
    return to_numpy(result)


def compute_2(x):
    x.stop_gradient = False
    result = paddle.deg2rad(x)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array(-8, "int16"))
    got = compute(x)
    x = paddle.to_tensor(np.array(-8.0, "float64"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0, atol=1.14e-09)


def control(device):
    x = paddle.to_tensor(np.array(-3.75, "float32"))
    got = compute_2(x)
    x = paddle.to_tensor(np.array(-3.75, "float64"))
    want = compute_2(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
