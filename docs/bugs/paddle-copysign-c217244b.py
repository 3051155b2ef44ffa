# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""copysign, when the dtype is int64, x holds large values: result holds 567592125344909312, but should hold
567592125344909288 as in NumPy.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute():
    x = paddle.to_tensor(np.array(-567592125344909288, "int64"))
    y = paddle.to_tensor(np.array(2, "int64"))
    result = paddle.copysign(x, y)
    return to_numpy(result)


def in_numpy(x, y):
    result = np.copysign(x, y)
    return np.asarray(result)


def compute_2():
    x = paddle.to_tensor(np.array(-1.595073594941899e+38, "float32"))
    y = paddle.to_tensor(np.array(0.625, "float32"))
    x.stop_gradient = False
    y.stop_gradient = False
    result = paddle.copysign(x, y)
    return to_numpy(result)


def trigger(device):
    got = compute()
    x = np.array(-567592125344909288, "int64").astype("longdouble")
    y = np.array(2, "int64").astype("longdouble")
    want = in_numpy(x, y)
    np.testing.assert_array_equal(got, want)


def control(device):
    got = compute_2()
    x = np.array(-1.595073594941899e+38, "float32").astype("longdouble")
    y = np.array(0.625, "float32").astype("longdouble")
    want = in_numpy(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=2.35e-38)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
