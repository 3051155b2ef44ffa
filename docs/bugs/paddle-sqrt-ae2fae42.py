# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""sqrt, when the dtype is int64, in the out form: result holds 77, but should hold 1 as from the plain call."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    out = paddle.to_tensor(np.array(77.0, "float32"))
    paddle.sqrt(x, out=out)
    result = out
    return to_numpy(result)


def compute_2(x):
    result = paddle.sqrt(x)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array(1, "int64"))
    got = compute(x)
    x = paddle.to_tensor(np.array(1, "int64"))
    want = compute_2(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00101)


def control(device):
    x = paddle.to_tensor(np.array(0.125, "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array(0.125, "float32"))
    want = compute_2(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
