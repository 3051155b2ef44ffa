# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""householder_product, when x is expanded: result holds 0.70134, but should hold 0.421875 as with contiguous
operands.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    tau = paddle.to_tensor(np.array([0.578125], "float32"))
    result = paddle.linalg.householder_product(x, tau)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([0.71875, 99.0, 99.0, 99.0], "float32")).as_strided([2, 1], [0, 0])
    got = compute(x)
    x = paddle.to_tensor(np.array([[0.71875], [0.71875]], "float32"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00101)


def control(device):
    x = paddle.to_tensor(np.array([[0.03125], [0.71875]], "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array([[0.03125], [0.71875]], "float32"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
