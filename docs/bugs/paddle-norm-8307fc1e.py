# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "crash" }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""norm, when x has shape (): forward is killed by SIGSEGV."""

import numpy as np
import paddle

paddle.set_device("cpu")


def spread(shape, seed):
    """Distinct numbers between 0 and 1, shuffled."""
    index = np.arange(int(np.prod(shape)))
    slots = max(16, 1 << (index.size - 1).bit_length())
    order = (2 * index**2 + (2 * seed + 1) * index + seed) * (int(slots * 0.618) | 1) % slots
    return ((order + (4, 2, 6, 1, 3, 5, 7)[seed % 7] / 8) / slots).reshape(shape)


def compute(x):
    dim = -1
    p = 2
    result = paddle.norm(x, p, dim)
    print(result)


def trigger(device):
    x = paddle.to_tensor(np.array(-3.75, "float32"))
    compute(x)


def control(device):
    x = paddle.to_tensor(np.array(8 * spread((5, 4, 3), 0) - 4).astype("float32"))
    compute(x)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
