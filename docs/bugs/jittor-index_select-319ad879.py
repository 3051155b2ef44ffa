# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.3.11.0"] }
# ///
"""index_select, result has shape (1, 1), but should have (2, 1) as in NumPy."""

import jittor as jt
import numpy as np


def to_numpy(var):
    return var.numpy()


def compute(i, dim):
    x = jt.array(np.array([[-3.75], [1.75]], "float32"))
    result = jt.index_select(x, dim, i)
    return to_numpy(result)


def in_numpy(i, dim):
    x = np.array([[-3.75], [1.75]], "float32").astype("float64")
    result = x.take(i, dim)
    return np.asarray(result)


def trigger(device):
    i = jt.array64(np.array([0], "int64"))
    dim = -1
    got = compute(i, dim)
    i = np.array([0], "int64")
    dim = -1
    want = in_numpy(i, dim)
    assert got.squeeze().shape == want.squeeze().shape, (got.shape, want.shape)


def control(device):
    i = jt.array64(np.array([1], "int64"))
    dim = 0
    got = compute(i, dim)
    i = np.array([1], "int64")
    dim = 0
    want = in_numpy(i, dim)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
