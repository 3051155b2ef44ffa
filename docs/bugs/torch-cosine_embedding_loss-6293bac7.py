# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32 and z to float32 and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""cosine_embedding_loss, when the dtype is float16, x has shape (1, 0), z has shape (1, 0), y has shape (1,):
result holds nan, but should hold 0 as in a wider dtype.
"""

import numpy as np
import torch
import torch.nn.functional as F


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(x, z, y):
    reduction = "mean"
    result = F.cosine_embedding_loss(x, z, y, reduction=reduction)
    return to_numpy(result)


def trigger(device):
    x = torch.zeros((1, 0), dtype=torch.float16)
    z = torch.zeros((1, 0), dtype=torch.float16)
    y = torch.tensor([-1.0], dtype=torch.float16)
    got = compute(x, z, y)
    x = torch.zeros((1, 0), dtype=torch.float64)
    z = torch.zeros((1, 0), dtype=torch.float64)
    y = torch.tensor([-1.0], dtype=torch.float64)
    want = compute(x, z, y)
    np.testing.assert_allclose(got, want, rtol=0.03, atol=0.03)


def control(device):
    x = torch.zeros((1, 0), dtype=torch.float32)
    z = torch.zeros((1, 0), dtype=torch.float32)
    y = torch.tensor([-1.0], dtype=torch.float32)
    got = compute(x, z, y)
    x = torch.zeros((1, 0), dtype=torch.float64)
    z = torch.zeros((1, 0), dtype=torch.float64)
    y = torch.tensor([-1.0], dtype=torch.float64)
    want = compute(x, z, y)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.001)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
