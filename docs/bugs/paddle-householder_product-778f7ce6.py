# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""householder_product, when x needs no gradient, tau needs no gradient: the storage of x holds 1.0, but should hold
0.03125 as before the call. No variation of the call passes, so the control stops short of the failing step.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute():
    x = paddle.to_tensor(np.array([[0.03125], [0.71875]], "float32"))
    tau = paddle.to_tensor(np.array([0.578125], "float32"))
    want = to_numpy(x).copy()
    result = paddle.linalg.householder_product(x, tau)
    np.testing.assert_array_equal(to_numpy(x), want)


def compute_2():
    x = paddle.to_tensor(np.array([[0.03125], [0.71875]], "float32"))
    tau = paddle.to_tensor(np.array([0.578125], "float32"))
    result = paddle.linalg.householder_product(x, tau)
    print(result)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
