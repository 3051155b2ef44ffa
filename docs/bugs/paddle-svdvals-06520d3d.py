# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""svdvals, when x has shape (2, 2, 3, 1): result has shape (4, 1), but should have (2, 2, 1) as in NumPy."""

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
    result = paddle.linalg.svdvals(x)
    return to_numpy(result)


def in_numpy(x):
    result = np.linalg.svd(x, compute_uv=False)
    return np.asarray(result)


def trigger(device):
    x = paddle.to_tensor(np.array([[[[1.0625], [0.4375], [0.3125]], [[2.6875], [-0.4375], [0.9375]]], [[[2.8125], [-0.8125], [0.0625]], [[1.4375], [-0.6875], [-0.3125]]]], "float32"))
    got = compute(x)
    x = np.array([[[[1.0625], [0.4375], [0.3125]], [[2.6875], [-0.4375], [0.9375]]], [[[2.8125], [-0.8125], [0.0625]], [[1.4375], [-0.6875], [-0.3125]]]], "float32").astype("float64")
    want = in_numpy(x)
    assert got.squeeze().shape == want.squeeze().shape, (got.shape, want.shape)


def control(device):
    x = paddle.to_tensor(np.array(2 * spread((4, 5, 3), 0) - 1 + 4 * np.eye(5, 3)).astype("float32"))
    got = compute(x)
    x = np.array(2 * spread((4, 5, 3), 0) - 1 + 4 * np.eye(5, 3)).astype("float32").astype("float64")
    want = in_numpy(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00547)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
