# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["1.3.11.0"] }
# ///
"""floor_divide, forward is killed by SIGFPE."""

import jittor as jt
import numpy as np


def compute(x, y):
    result = jt.floor_divide(x, y)
    print(result)


def trigger(device):
    x = jt.array(np.array([-3.75], "float32"))
    y = jt.array(np.array([0.625], "float32"))
    compute(x, y)


def control(device):
    x = jt.array64(np.array([-8], "int64"))
    y = jt.array64(np.array([2], "int64"))
    compute(x, y)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
