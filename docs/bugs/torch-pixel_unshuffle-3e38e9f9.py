# /// script
# dependencies = ["torch", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "RuntimeError", patterns = ["Function PixelUnshuffleBackward0 returned an invalid gradient at index \\d+ - got \\[\\d+, \\d+, \\d+, \\d+\\] but expected shape"] }
# observed.cpu = { reproduced = ["2.16.0"] }
# ///
"""pixel_unshuffle, when x has shape (0, 4, 2, 2): backward raises RuntimeError: Function PixelUnshuffleBackward0
returned an invalid gradient at index 0 - got [0, 1, 4, 4] but expected shape compatible with [0, 4, 2, 2].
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


def to_bfloat16(values):
    """float32 numbers that bfloat16 holds exactly."""
    return np.array(np.array(values, "float32").view("uint32") & 0xFFFF0000, "uint32").view("float32")


def compute(x, gradient):
    x.requires_grad_()
    result = F.pixel_unshuffle(x, 2)
    result.backward(gradient)
    print(x.grad)


def trigger(device):
    x = torch.zeros((0, 4, 2, 2), dtype=torch.float32)
    gradient = torch.zeros((0, 4, 2, 2), dtype=torch.float32)
    compute(x, gradient)


def control(device):
    x = torch.tensor(np.array(8 * spread((3, 4, 2, 2), 0) - 4).astype("float32"), dtype=torch.float32)
    gradient = torch.tensor(to_bfloat16(8 * spread((3, 16, 1, 1), 15) - 4), dtype=torch.float32)
    compute(x, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
