# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""setitem/index, when x is stepped: result holds 1.75, but should hold -2.625 as with contiguous operands."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    i = paddle.to_tensor(np.array([1], "int64"))
    y = paddle.to_tensor(np.array([[-2.625]], "float32"))
    x[i] = y
    result = x
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75, 99.0, 1.75, 99.0, 99.0], "float32")).as_strided([2, 1], [2, 2])
    got = compute(x)
    x = paddle.to_tensor(np.array([[-3.75], [1.75]], "float32"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75], [1.75]], "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array([[-3.75], [1.75]], "float32"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
