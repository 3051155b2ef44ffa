# /// script
# dependencies = ["jittor", "numpy"]
#
# [tool.tensorcase]
# op = "exp"
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["1.3.8.5", "1.3.11.0"] }
# ///
"""exp, when the dtype is float16: x.grad is float32 of shape (1,), but should be float16 of shape (1,)."""

import jittor as jt
import numpy as np


def trigger(device):
    x = jt.array(np.array([-3.75], "float16"))
    result = jt.exp(x)
    gradient = jt.array(np.array([-0.375], "float32"))
    [x_grad] = jt.grad((result * gradient).sum(), [x])
    assert (x_grad.dtype, tuple(x_grad.shape)) == (x.dtype, tuple(x.shape))


def control(device):
    x = jt.array(np.array([-3.75], "float32"))
    result = jt.exp(x)
    gradient = jt.array(np.array([-0.375], "float32"))
    [x_grad] = jt.grad((result * gradient).sum(), [x])
    assert (x_grad.dtype, tuple(x_grad.shape)) == (x.dtype, tuple(x.shape))


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
