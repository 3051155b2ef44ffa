# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""nanmean, when the dtype is float16, x holds large values: result holds -inf, but should hold -20480 as in a wider
dtype.
"""

import numpy as np
import torch


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(x):
    dim = 1
    keepdim = False
    result = torch.nanmean(x, dim, keepdim=keepdim)
    return to_numpy(result)


def trigger(device):
    x = torch.tensor([[[-31744.0], [19456.0], [29696.0], [-1024.0]], [[-7168.0], [11264.0], [-11264.0], [-9216.0]], [[17408.0], [3072.0], [13312.0], [-17408.0]], [[-23552.0], [-5120.0], [-27648.0], [-25600.0]], [[1024.0], [-13312.0], [-3072.0], [31744.0]]], dtype=torch.float16)
    got = compute(x)
    x = torch.tensor([[[-31744.0], [19456.0], [29696.0], [-1024.0]], [[-7168.0], [11264.0], [-11264.0], [-9216.0]], [[17408.0], [3072.0], [13312.0], [-17408.0]], [[-23552.0], [-5120.0], [-27648.0], [-25600.0]], [[1024.0], [-13312.0], [-3072.0], [31744.0]]], dtype=torch.float64)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.03, atol=160)


def control(device):
    x = torch.tensor([[[-3.875], [2.375], [3.625], [-0.125]], [[-0.875], [1.375], [-1.375], [-1.125]], [[2.125], [0.375], [1.625], [-2.125]], [[-2.875], [-0.625], [-3.375], [-3.125]], [[0.125], [-1.625], [-0.375], [3.875]]], dtype=torch.float16)
    got = compute(x)
    x = torch.tensor([[[-3.875], [2.375], [3.625], [-0.125]], [[-0.875], [1.375], [-1.375], [-1.125]], [[2.125], [0.375], [1.625], [-2.125]], [[-2.875], [-0.625], [-3.375], [-3.125]], [[0.125], [-1.625], [-0.375], [3.875]]], dtype=torch.float64)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.03, atol=0.075)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
