# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""put_along_axis, when i is int16, in the in-place form: result holds -3.75, but should hold -2.625 as in a wider
dtype. No variation of the call passes, so the control stops short of the failing step.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, i, y):
    x.put_along_axis_(i, y, -1)
    result = x
    return to_numpy(result)


def compute_2():
    x = paddle.to_tensor(np.array([-3.75], "float32"))
    i = paddle.to_tensor(np.array([0], "int16"))
    y = paddle.to_tensor(np.array([-2.625], "float32"))
    x.put_along_axis_(i, y, -1)
    result = x
    print(result)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75], "float32"))
    i = paddle.to_tensor(np.array([0], "int16"))
    y = paddle.to_tensor(np.array([-2.625], "float32"))
    got = compute(x, i, y)
    x = paddle.to_tensor(np.array([-3.75], "float64"))
    i = paddle.to_tensor(np.array([0], "int64"))
    y = paddle.to_tensor(np.array([-2.625], "float64"))
    want = compute(x, i, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
