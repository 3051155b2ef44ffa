# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/numpy/numpy/issues/23349"
# op = "from_numpy"
# kind = "bug"
# workaround = "Copy the array with .copy(); np.ascontiguousarray leaves it as it is."
# symptom = { outcome = "exception", type = "ValueError", patterns = ["stride in the given numpy array is negative", "strides of a given numpy array are negative"] }
# observed.cpu = { reproduced = ["1.2.0", "1.7.1", "1.12.1", "2.0.1", "2.4.1", "2.8.0", "2.16.0"] }
# observed.cuda = { reproduced = ["2.11.0"] }
# ///
"""from_numpy refuses a contiguous array over the negative stride of a size-1 dimension, which is never used.

Reversing the channels of a one-channel image leaves such a stride, and np.ascontiguousarray does not reset it.
"""

import numpy as np
import torch


def convert(pack, device):
    image = np.arange(4.0).reshape(1, 2, 2)[::-1]
    got = torch.from_numpy(pack(image)).to(device).tolist()
    assert got == [[[0, 1], [2, 3]]], f"the image is {got}"


def trigger(device):
    convert(np.ascontiguousarray, device)


def control(device):
    convert(np.ndarray.copy, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
