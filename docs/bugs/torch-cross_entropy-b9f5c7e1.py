# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""cross_entropy/smoothed, when the dtype is float16, x has shape (2, 4099), y has shape (2,): result holds inf, but
should hold 12.2643 as in a wider dtype.
"""

import numpy as np
import torch
import torch.nn.functional as F


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def spread(shape, seed):
    """Distinct numbers between 0 and 1, shuffled."""
    index = np.arange(int(np.prod(shape)))
    slots = max(16, 1 << (index.size - 1).bit_length())
    order = (2 * index**2 + (2 * seed + 1) * index + seed) * (int(slots * 0.618) | 1) % slots
    return ((order + (4, 2, 6, 1, 3, 5, 7)[seed % 7] / 8) / slots).reshape(shape)


def compute(x):
    y = torch.tensor([2369, 1601], dtype=torch.int64)
    reduction = "mean"
    result = F.cross_entropy(x, y, label_smoothing=0.25, reduction=reduction)
    return to_numpy(result)


def trigger(device):
    x = torch.tensor(np.array(8 * spread((2, 4099), 0) - 4).astype("float16"), dtype=torch.float16)
    got = compute(x)
    x = torch.tensor(np.array(8 * spread((2, 4099), 0) - 4).astype("float16").astype("float64"), dtype=torch.float64)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.04099, atol=0.518)


def control(device):
    x = torch.tensor(np.array(8 * spread((2, 4099), 0) - 4).astype("float32"), dtype=torch.float32)
    got = compute(x)
    x = torch.tensor(np.array(8 * spread((2, 4099), 0) - 4).astype("float32").astype("float64"), dtype=torch.float64)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.04099, atol=0.503)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
