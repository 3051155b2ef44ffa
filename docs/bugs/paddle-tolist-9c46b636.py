# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""tolist, when the dtype is bfloat16: result holds 49264, but should hold -3.75 as in a wider dtype."""

import numpy as np
import paddle

paddle.set_device("cpu")


def compute(x):
    result = np.array(x.tolist()).reshape(tuple(x.shape))
    return np.array(result)


def trigger(device):
    x = paddle.to_tensor(np.array(-3.75, "float32")).astype("bfloat16")
    got = compute(x)
    x = paddle.to_tensor(np.array(-3.75, "float64"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0, atol=4.75e-09)


def control(device):
    x = paddle.to_tensor(np.array(-3.75, "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array(-3.75, "float64"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
