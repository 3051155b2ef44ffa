# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""fmax, when the dtype is int64, y holds large values: result holds 141898031336227328, but should hold
141898031336227322 as in NumPy.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute():
    x = paddle.to_tensor(np.array(-8, "int64"))
    y = paddle.to_tensor(np.array(141898031336227322, "int64"))
    result = paddle.fmax(x, y)
    return to_numpy(result)


def in_numpy(x, y):
    result = np.fmax(x, y)
    return np.asarray(result)


def compute_2():
    x = paddle.to_tensor(np.array(-3.75, "float32"))
    y = paddle.to_tensor(np.array(2.6584559915698317e+37, "float32"))
    x.stop_gradient = False
    y.stop_gradient = False
    result = paddle.fmax(x, y)
    return to_numpy(result)


def trigger(device):
    got = compute()
    x = np.array(-8, "int64").astype("longdouble")
    y = np.array(141898031336227322, "int64").astype("longdouble")
    want = in_numpy(x, y)
    np.testing.assert_array_equal(got, want)


def control(device):
    got = compute_2()
    x = np.array(-3.75, "float32").astype("longdouble")
    y = np.array(2.6584559915698317e+37, "float32").astype("longdouble")
    want = in_numpy(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=2.35e-38)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
