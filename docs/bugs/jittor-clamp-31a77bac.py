# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# op = "clamp"
# workaround = "Keep a NaN out of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.3.11.0"] }
# ///
"""clamp, when x holds a NaN: result holds 2, but should hold nan by its NumPy reference."""

import jittor as jt
import numpy as np


def trigger(device):
    x = jt.array(np.array([-3.75, np.nan], "float32"))
    low = 0
    high = 2
    result = jt.clamp(x, low, high)
    np.testing.assert_allclose(result.numpy(), [0, np.nan], rtol=2.5e-07, atol=2.5e-38)  # by its NumPy reference


def control(device):
    x = jt.array(np.array([-3.75, 1.75], "float32"))
    low = 0
    high = 2
    result = jt.clamp(x, low, high)
    np.testing.assert_allclose(result.numpy(), [0.0, 1.75], rtol=2.5e-07, atol=4.4e-07)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
