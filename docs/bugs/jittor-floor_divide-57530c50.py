# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# op = "floor_divide"
# workaround = "Cast x and y to int64, and keep values with a large mean and a small spread out of y."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.3.11.0"] }
# ///
"""floor_divide, when y holds values with a large mean and a small spread: result holds 0, but should hold -1 by its
NumPy reference (off by 100%).
"""

import jittor as jt
import numpy as np


def trigger(device):
    x = jt.array(np.array([-3.75], "float32"))
    y = jt.array(np.array([1024.625], "float32"))
    result = jt.floor_divide(x, y)
    np.testing.assert_array_equal(result.numpy(), [-1])  # by its NumPy reference


def control(device):
    x = jt.array64(np.array([-8], "int64"))
    y = jt.array64(np.array([2], "int64"))
    result = jt.floor_divide(x, y)
    np.testing.assert_array_equal(result.numpy(), [-4])


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
