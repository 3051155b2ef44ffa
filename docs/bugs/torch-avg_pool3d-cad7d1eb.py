# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "None is known."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""avg_pool3d, when out is stepped, in the out form: the storage of out holds 0.25, but should hold 99.0 once only
the view is written. No variation of the call passes, so the control stops short of the failing step.
"""

import numpy as np
import torch
import torch.nn.functional as F


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def positions(shape, strides, offset):
    """Where in its storage each element of a view is."""
    return offset + np.asarray(sum(index * stride for index, stride in zip(np.indices(shape), strides)), "int64")


def compute():
    x = torch.tensor([[[[[-3.875, 2.375, 3.625], [-0.125, -0.875, 1.375], [-1.375, -1.125, 2.125]], [[0.375, 1.625, -2.125], [-2.875, -0.625, -3.375], [-3.125, 0.125, -1.625]], [[-0.375, 3.875, 3.125], [-2.625, 2.625, 2.875], [-1.875, -3.625, -2.375]]]]], dtype=torch.float32)
    kernel = 2
    stride = 1
    padding = 0
    ceil = False
    storage = torch.tensor([77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 99.0], dtype=torch.float32)
    out = storage.as_strided((1, 1, 2, 2, 2), (16, 16, 8, 4, 2))
    want = to_numpy(storage).copy()
    F.avg_pool3d(x, kernel, stride, padding, ceil_mode=ceil, out=out)
    result = out
    want[positions((1, 1, 2, 2, 2), (16, 16, 8, 4, 2), 0)] = to_numpy(out)  # only the view's own elements may change
    np.testing.assert_array_equal(to_numpy(storage), want)


def compute_2():
    x = torch.tensor([[[[[-3.875, 2.375, 3.625], [-0.125, -0.875, 1.375], [-1.375, -1.125, 2.125]], [[0.375, 1.625, -2.125], [-2.875, -0.625, -3.375], [-3.125, 0.125, -1.625]], [[-0.375, 3.875, 3.125], [-2.625, 2.625, 2.875], [-1.875, -3.625, -2.375]]]]], dtype=torch.float32)
    out = torch.tensor([77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 77.0, 99.0, 99.0], dtype=torch.float32).as_strided((1, 1, 2, 2, 2), (16, 16, 8, 4, 2))
    kernel = 2
    stride = 1
    padding = 0
    ceil = False
    F.avg_pool3d(x, kernel, stride, padding, ceil_mode=ceil, out=out)
    result = out
    print(result)


def trigger(device):
    compute()


def control(device):
    compute_2()


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
