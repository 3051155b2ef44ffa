# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# op = "lp_pool2d"
# workaround = "Give x the shape (2, 2, 2, 2)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""lp_pool2d, when ceil_mode is True: result holds 7.5, but should hold 3.75 by its NumPy reference (off by 100%)."""

import numpy as np
import torch
import torch.nn.functional as F


def trigger(device):
    x = torch.tensor([[[[-3.75]]]])
    norm_type = 2.0
    kernel_size = 2
    ceil_mode = True
    result = F.lp_pool2d(x, norm_type, kernel_size, ceil_mode=ceil_mode)
    np.testing.assert_allclose(result.tolist(), [[[[3.75]]]], rtol=8e-06, atol=1.1e-07)  # by its NumPy reference


def control(device):
    x = torch.tensor([[[[-3.75, 1.75], [1.25, 2.75]], [[-1.75, 3.75], [3.25, -3.25]]], [[[0.25, -2.25], [-2.75, -1.25]], [[2.25, -0.25], [-0.75, 0.75]]]])
    norm_type = 2.0
    kernel_size = 2
    ceil_mode = True
    result = F.lp_pool2d(x, norm_type, kernel_size, ceil_mode=ceil_mode)
    np.testing.assert_allclose(result.tolist(), [[[[5.1234756]], [[6.1846585]]], [[[3.7749171]], [[2.5]]]], rtol=9e-06, atol=5.6e-05)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
