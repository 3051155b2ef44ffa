# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""add, when out is stepped, in the out form: the storage of out holds 0.875, but should hold 99.0 once only the
view is written. No variation of the call passes, so the control stops short of the failing step.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def positions(shape, strides, offset):
    """Where in its storage each element of a view is."""
    return offset + np.asarray(sum(index * stride for index, stride in zip(np.indices(shape), strides)), "int64")


def compute():
    x = paddle.to_tensor(np.array([-3.75, 1.75], "float32"))
    y = paddle.to_tensor(np.array([0.625, -0.875], "float32"))
    storage = paddle.to_tensor(np.array([77.0, 99.0, 77.0, 99.0, 99.0], "float32"))
    out = storage.as_strided([2], [2])
    want = to_numpy(storage).copy()
    paddle.add(x, y, out=out)
    result = out
    want[positions((2,), (2,), 0)] = to_numpy(out)  # only the view's own elements may change
    np.testing.assert_array_equal(to_numpy(storage), want)


def compute_2():
    x = paddle.to_tensor(np.array([-3.75, 1.75], "float32"))
    y = paddle.to_tensor(np.array([0.625, -0.875], "float32"))
    out = paddle.to_tensor(np.array([77.0, 99.0, 77.0, 99.0, 99.0], "float32")).as_strided([2], [2])
    paddle.add(x, y, out=out)
    result = out
    print(result)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
