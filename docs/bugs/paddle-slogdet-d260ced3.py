# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""slogdet, when x has shape (33, 33): result holds inf, but should hold 116.183 as in a wider dtype."""

import numpy as np
import paddle

paddle.set_device("cpu")


def to_numpy(tensor):
    return (tensor.astype("float32") if tensor.dtype == paddle.bfloat16 else tensor).numpy()


def spread(shape, seed):
    """Distinct numbers between 0 and 1, shuffled."""
    index = np.arange(int(np.prod(shape)))
    slots = max(16, 1 << (index.size - 1).bit_length())
    order = (2 * index**2 + (2 * seed + 1) * index + seed) * (int(slots * 0.618) | 1) % slots
    return ((order + (4, 2, 6, 1, 3, 5, 7)[seed % 7] / 8) / slots).reshape(shape)


def compute(x):
    result = paddle.linalg.slogdet(x)[1]
    return to_numpy(result)


def trigger(device):
    x = paddle.to_tensor(np.array(2 * spread((33, 33), 0) - 1 + 34 * np.eye(33)).astype("float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array(2 * spread((33, 33), 0) - 1 + 34 * np.eye(33)).astype("float32").astype("float64"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.117)


def control(device):
    x = paddle.to_tensor(np.array([[3.0625, 0.4375, 0.3125], [0.6875, 3.5625, 0.9375], [0.8125, -0.8125, 4.0625]], "float32"))
    got = compute(x)
    x = paddle.to_tensor(np.array([[3.0625, 0.4375, 0.3125], [0.6875, 3.5625, 0.9375], [0.8125, -0.8125, 4.0625]], "float64"))
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.0038)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
