# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# op = "cosine_embedding_loss"
# workaround = "Cast x, z and y to float32."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result" }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""cosine_embedding_loss, when the dtype is float16, x has shape (1, 67), z has shape (1, 67), y has shape (1,):
result holds 0, but should hold 0.189854 as in a wider dtype (off by 100%).
"""

import numpy as np
import torch
import torch.nn.functional as F


def spread(shape, seed):
    """Distinct numbers between 0 and 1, shuffled."""
    index = np.arange(int(np.prod(shape)))
    slots = max(16, 1 << (index.size - 1).bit_length())
    order = (2 * index**2 + (2 * seed + 1) * index + seed) * (int(slots * 0.618) | 1) % slots
    return ((order + (4, 2, 6, 1, 3, 5, 7)[seed % 7] / 8) / slots).reshape(shape)


def trigger(device):
    x = torch.tensor(np.array(8 * spread((1, 67), 77) - 4).astype("float16"), dtype=torch.float16)
    z = torch.tensor(np.array(8 * spread((1, 67), 78) - 4).astype("float16"), dtype=torch.float16)
    y = torch.tensor([-1.0], dtype=torch.float16)
    result = F.cosine_embedding_loss(x, z, y)
    np.testing.assert_allclose(result.tolist(), 0.18985447, rtol=0.0082, atol=8e-08)  # as in a wider dtype


def control(device):
    x = torch.tensor(np.array(8 * spread((1, 67), 77) - 4).astype("float16").astype("float32"))
    z = torch.tensor(np.array(8 * spread((1, 67), 78) - 4).astype("float16").astype("float32"))
    y = torch.tensor([-1.0])
    result = F.cosine_embedding_loss(x, z, y)
    np.testing.assert_allclose(result.tolist(), 0.18985447, rtol=0.0082, atol=8e-08)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
