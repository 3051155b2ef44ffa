# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Use a contiguous copy of x."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""getitem/list, when x is stepped: result has shape (1, 1), but should have (2, 1) as with contiguous operands."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def compute(x):
    i = [0]
    result = x[..., i]
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array([-3.75, 99.0, 1.75, 99.0, 99.0], "float32")).as_strided([2, 1], [2, 2])
    got = compute(x)
    x = paddle.to_tensor(np.array([[-3.75], [1.75]], "float32"))
    want = compute(x)
    assert got.squeeze().shape == want.squeeze().shape, (got.shape, want.shape)


def control(device):
    x = paddle.to_tensor(np.array([[-3.75], [1.75]], "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array([[-3.75], [1.75]], "float32"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
