# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.3.11.0"] }
# ///
"""getitem/index, x.grad holds 0, but should hold -1.375 by finite differences."""

import jittor as jt
import numpy as np


def to_numpy(var):
    return var.numpy()


def compute(i, gradient):
    x = jt.array64(np.array([3.25], "float64"))
    result = x[i]
    [x_grad] = jt.grad((result * gradient).sum(), [x])
    return to_numpy(x_grad)


def by_finite_differences():
    x = np.array([3.25], "float32").astype("float64")
    i = jt.array64(np.array([-1], "int64"))
    def loss(values):
        x = jt.array64(np.array(values))
        result = x[i]
        return np.real((to_numpy(result) * np.array([-1.375], "float32").astype("float64")).sum())

    steps = np.eye(x.size).reshape(-1, *x.shape) * 0.000244140625
    slopes = [(loss(x + step) - loss(x - step)) / 0.00048828125 for step in steps]
    return np.reshape(slopes, x.shape)


def by_finite_differences_2():
    x = np.array([3.25], "float32").astype("float64")
    i = jt.array64(np.array([-1, -1, 0, 0], "int64"))
    def loss(values):
        x = jt.array64(np.array(values))
        result = x[i]
        return np.real((to_numpy(result) * np.array([-1.375, 1.125, -2.375, -3.875], "float32").astype("float64")).sum())

    steps = np.eye(x.size).reshape(-1, *x.shape) * 0.000244140625
    slopes = [(loss(x + step) - loss(x - step)) / 0.00048828125 for step in steps]
    return np.reshape(slopes, x.shape)


def trigger(device):
    i = jt.array64(np.array([-1], "int64"))
    gradient = jt.array64(np.array([-1.375], "float64"))
    got = compute(i, gradient)
    want = by_finite_differences()
    np.testing.assert_allclose(got, want, rtol=0.02, atol=0.0275)


def control(device):
    i = jt.array64(np.array([-1, -1, 0, 0], "int64"))
    gradient = jt.array64(np.array([-1.375, 1.125, -2.375, -3.875], "float64"))
    got = compute(i, gradient)
    want = by_finite_differences_2()
    np.testing.assert_allclose(got, want, rtol=0.02, atol=0.13)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
