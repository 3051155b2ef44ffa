# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "IndexError", patterns = ["\\(OutOfRange\\) Variable value \\(index\\) of scatter cpu kernel, expected >= \\d+ and < -\\d+, but got \\d+"] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""cummax, when x has shape (): backward raises IndexError: (OutOfRange) Variable value (index) of scatter cpu
kernel, expected >= 1998902352 and < -1998902352, but got 0.Please check the input value.
"""

import numpy as np
import paddle

paddle.set_device("cpu")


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
    dim = -1
    x.stop_gradient = False
    result = paddle.cummax(x, dim)
    paddle.autograd.backward([result[0]], [gradient])
    print(x.grad)


def trigger(device):
    x = paddle.to_tensor(np.array(-3.75, "float32"))
    gradient = paddle.to_tensor(np.array(-0.375, "float32"))
    compute(x, gradient)


def control(device):
    x = paddle.to_tensor(np.array(8 * spread((5, 4, 3), 0) - 4).astype("float32"))
    gradient = paddle.to_tensor(to_bfloat16(8 * spread((5, 4, 3), 15) - 4))
    compute(x, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
