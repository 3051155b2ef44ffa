# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""as_complex, when x is padded: result holds 99+1.25j, but should hold 1.25+2.75j as with contiguous operands."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    result = paddle.as_complex(x)
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75, 1.75, 99.0, 1.25, 2.75, 99.0, 99.0], "float32")).as_strided([2, 2], [3, 1])
    got = compute(x)
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float32"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array([[-3.75, 1.75], [1.25, 2.75]], "float32"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
