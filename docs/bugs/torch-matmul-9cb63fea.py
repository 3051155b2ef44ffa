# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""matmul/row, when out is stepped, in the out form: the storage of out holds 3.28125, but should hold 99.0 once
only the view is written.
"""

import numpy as np
import torch


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def spread(shape, seed):
    """Distinct numbers between 0 and 1, shuffled."""
    index = np.arange(int(np.prod(shape)))
    slots = max(16, 1 << (index.size - 1).bit_length())
    order = (2 * index**2 + (2 * seed + 1) * index + seed) * (int(slots * 0.618) | 1) % slots
    return ((order + (4, 2, 6, 1, 3, 5, 7)[seed % 7] / 8) / slots).reshape(shape)


def positions(shape, strides, offset):
    """Where in its storage each element of a view is."""
    return offset + np.asarray(sum(index * stride for index, stride in zip(np.indices(shape), strides)), "int64")


def laid_out(values, strides, offset, size, marker):
    """Storage with the values at these strides, and the marker everywhere else."""
    storage = np.full(size, marker, values.dtype)
    storage[positions(values.shape, strides, offset)] = values
    return storage


def compute():
    x = torch.tensor([-3.75], dtype=torch.float32)
    y = torch.tensor([[0.625, -0.875]], dtype=torch.float32)
    storage = torch.tensor([77.0, 99.0, 77.0, 99.0, 99.0], dtype=torch.float32)
    out = storage.as_strided((2,), (2,))
    want = to_numpy(storage).copy()
    torch.matmul(x, y, out=out)
    result = out
    want[positions((2,), (2,), 0)] = to_numpy(out)  # only the view's own elements may change
    np.testing.assert_array_equal(to_numpy(storage), want)


def compute_2():
    x = torch.tensor([-3.75, 1.75, 1.25], dtype=torch.float32)
    y = torch.tensor(np.array(8 * spread((4, 3, 5), 1) - 4).astype("float32"), dtype=torch.float32)
    storage = torch.tensor(laid_out(np.array([[77.0, 77.0, 77.0, 77.0, 77.0], [77.0, 77.0, 77.0, 77.0, 77.0], [77.0, 77.0, 77.0, 77.0, 77.0], [77.0, 77.0, 77.0, 77.0, 77.0]], "float32"), (10, 2), 0, 41, 99), dtype=torch.float32)
    out = storage.as_strided((4, 5), (10, 2))
    want = to_numpy(storage).copy()
    torch.matmul(x, y, out=out)
    result = out
    want[positions((4, 5), (10, 2), 0)] = to_numpy(out)  # only the view's own elements may change
    np.testing.assert_array_equal(to_numpy(storage), want)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
