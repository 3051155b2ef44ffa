# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Cast x to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""local_response_norm, when the dtype is int64: result holds -1.28105, but should hold -1.2673 as in a wider dtype."""

import numpy as np
import torch
import torch.nn.functional as F


def to_numpy(tensor):
    return np.reshape(tensor.tolist(), tuple(tensor.shape))


def compute(x):
    result = F.local_response_norm(x, 3, 0.5)
    return to_numpy(result)


def compute_2(x):
    x.requires_grad_()
    result = F.local_response_norm(x, 3, 0.5)
    return to_numpy(result)


def trigger(device):
    x = torch.tensor([[[[-8]]]], dtype=torch.int64)
    got = compute(x)
    x = torch.tensor([[[[-8.0]]]], dtype=torch.float64)
    want = compute(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00127)


def control(device):
    x = torch.tensor([[[[-3.75]]]], dtype=torch.float32)
    got = compute_2(x)
    x = torch.tensor([[[[-3.75]]]], dtype=torch.float64)
    want = compute_2(x)
    np.testing.assert_allclose(got, want, rtol=0.001, atol=0.00152)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
