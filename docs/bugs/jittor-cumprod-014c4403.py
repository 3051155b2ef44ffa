# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.3.11.0"] }
# ///
"""cumprod, result holds nan, but should hold -3.75 as in NumPy. No variation of the call passes, so the control
stops short of the failing step.
"""

import jittor as jt
import numpy as np


def to_numpy(var):
    return var.numpy()


def compute():
    x = jt.array(np.array([-3.75], "float32"))
    dim = -1
    result = jt.cumprod(x, dim)
    return to_numpy(result)


def in_numpy():
    x = np.array([-3.75], "float32").astype("float64")
    dim = -1
    result = np.cumprod(x, dim)
    return np.asarray(result)


def compute_2():
    x = jt.array(np.array([-3.75], "float32"))
    dim = -1
    result = jt.cumprod(x, dim)
    print(result)


def trigger(device):
    got = compute()
    want = in_numpy()
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00375)


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
