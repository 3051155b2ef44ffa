# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""cosine_similarity, when the dtype is float16, x holds zeros and whole numbers: result holds nan, but should hold
0 as in a wider dtype.
"""

import numpy as np
import torch
import torch.nn.functional as F


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(x, y):
    dim = -1
    result = F.cosine_similarity(x, y, dim)
    return to_numpy(result)


def trigger(device):
    x = torch.tensor([[[-4.0]], [[0.0]]], dtype=torch.float16)
    y = torch.tensor([[[0.625]], [[-0.875]]], dtype=torch.float16)
    got = compute(x, y)
    x = torch.tensor([[[-4.0]], [[0.0]]], dtype=torch.float64)
    y = torch.tensor([[[0.625]], [[-0.875]]], dtype=torch.float64)
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0.03, atol=16)


def control(device):
    x = torch.tensor([[[-4.0]], [[0.0]]], dtype=torch.float32)
    y = torch.tensor([[[0.625]], [[-0.875]]], dtype=torch.float32)
    got = compute(x, y)
    x = torch.tensor([[[-4.0]], [[0.0]]], dtype=torch.float64)
    y = torch.tensor([[[0.625]], [[-0.875]]], dtype=torch.float64)
    want = compute(x, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
