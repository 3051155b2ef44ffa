# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.3.11.0"] }
# ///
"""unique, result holds 1.75, but should hold 1.25 as in NumPy."""

import jittor as jt
import numpy as np


def to_numpy(var):
    return var.numpy()


def compute(x):
    result = jt.unique(x)
    return to_numpy(result)


def in_numpy(x):
    result = np.unique(x)
    return np.asarray(result)


def trigger(device):
    x = jt.array(np.array([[-3.75, 1.75], [1.25, 2.75]], "float32"))
    got = compute(x)
    x = np.array([[-3.75, 1.75], [1.25, 2.75]], "float32").astype("float64")
    want = in_numpy(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00381)


def control(device):
    x = jt.array64(np.array([[-8, 4], [3, 6]], "int64"))
    got = compute(x)
    x = np.array([[-8, 4], [3, 6]], "int64").astype("float64")
    want = in_numpy(x)
    np.testing.assert_allclose(got, want, rtol=0, atol=9e-09)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
