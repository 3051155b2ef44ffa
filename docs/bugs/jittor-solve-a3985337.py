# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.3.11.0"] }
# ///
"""solve, y.grad holds 0, but should hold -0.352941 by finite differences. No variation of the call passes, so the
control stops short of the failing step.
"""

import jittor as jt
import numpy as np


def to_numpy(var):
    return var.numpy()


def compute():
    x = jt.array64(np.array([[1.0625]], "float64"))
    y = jt.array64(np.array([[0.625]], "float64"))
    gradient = jt.array64(np.array([[-0.375]], "float64"))
    result = jt.linalg.solve(x, y)
    [y_grad] = jt.grad((result * gradient).sum(), [y])
    return to_numpy(y_grad)


def by_finite_differences():
    x = jt.array64(np.array([[1.0625]], "float64"))
    y = np.array([[0.625]], "float32").astype("float64")
    def loss(values):
        y = jt.array64(np.array(values))
        result = jt.linalg.solve(x, y)
        return np.real((to_numpy(result) * np.array([[-0.375]], "float32").astype("float64")).sum())

    steps = np.eye(y.size).reshape(-1, *y.shape) * 0.000244140625
    slopes = [(loss(y + step) - loss(y - step)) / 0.00048828125 for step in steps]
    return np.reshape(slopes, y.shape)


def compute_2():
    x = jt.array(np.array([[1.0625]], "float32"))
    y = jt.array(np.array([[0.625]], "float32"))
    result = jt.linalg.solve(x, y)
    print(result)


def trigger(device):
    got = compute()
    want = by_finite_differences()
    np.testing.assert_allclose(got, want, rtol=0.02, atol=0.02)


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
