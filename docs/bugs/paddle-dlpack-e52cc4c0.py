# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""dlpack, when x is flipped: result holds 0, but should hold 1.75 as with contiguous operands."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    result = paddle.utils.dlpack.from_dlpack(paddle.utils.dlpack.to_dlpack(x))
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([1.75, -3.75, 99.0, 99.0, 99.0], "float32")).as_strided([2], [-1], 4)
    got = compute(x)
    x = paddle.to_tensor(np.array([-3.75, 1.75], "float32"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


def control(device):
    x = paddle.to_tensor(np.array([-3.75, 1.75], "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array([-3.75, 1.75], "float32"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
