# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""fmax, when the dtype is int32, y holds large values: result holds 82595528, but should hold 8.25955e+07 as in a
wider dtype.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x, y):
    result = paddle.fmax(x, y)
    return to_numpy(result)


def compute_2(x, y):
    x.stop_gradient = False
    y.stop_gradient = False
    result = paddle.fmax(x, y)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([[-8, 4], [3, 6]], "int32"))
    y = paddle.to_tensor(np.array([[33038210, -33038210], [-16519105, 82595525]], "int32"))
    got = compute(x, y)
    x = paddle.to_tensor(np.array([[-8.0, 4.0], [3.0, 6.0]], "float64"))
    y = paddle.to_tensor(np.array([[33038210.0, -33038210.0], [-16519105.0, 82595525.0]], "float64"))
    want = compute(x, y)
    np.testing.assert_array_equal(got, want)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float32"))
    y = paddle.to_tensor(np.array([[2.6584559915698317e+37, -3.7218383881977644e+37], [-1.595073594941899e+37, 9.038750371337428e+37]], "float32"))
    got = compute_2(x, y)
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float64"))
    y = paddle.to_tensor(np.array([[2.6584559915698317e+37, -3.7218383881977644e+37], [-1.595073594941899e+37, 9.038750371337428e+37]], "float64"))
    want = compute_2(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=2.35e-38)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
