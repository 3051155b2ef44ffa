# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""divide, when x is float16, y is a Python float, x holds large values, y holds large values, in the operator form:
result holds -0, but should hold -0.375 as in a wider dtype.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    y = 81920.0
    result = x / y
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array(-30720.0, "float16"))
    got = compute(x)
    x = paddle.to_tensor(np.array(-30720.0, "float64"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.03, atol=0.00305)


def control(device):
    x = paddle.to_tensor(np.array(-1.595073594941899e+38, "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array(-1.595073594941899e+38, "float64"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=2.35e-38)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
