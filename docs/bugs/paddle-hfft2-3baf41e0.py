# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# workaround = "Call it as the control does."
# devices = ["cpu"]
# symptom = { outcome = "exception", type = "ValueError", patterns = ["\\(InvalidArgument\\) Invalid fft n-point \\(\\d+\\)\\."] }
# observed.cpu = { reproduced = ["3.3.1"] }
# ///
"""hfft2, when x has shape (1, 1): backward raises ValueError: (InvalidArgument) Invalid fft n-point (0)."""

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
    norm = "backward"
    x.stop_gradient = False
    result = paddle.fft.hfft2(x, norm=norm)
    paddle.autograd.backward([result], [gradient])
    print(x.grad)


def trigger(device):
    x = paddle.to_tensor(np.array([[-3.75]], "float32"))
    gradient = paddle.to_tensor(np.zeros((1, 0), "float32"))
    compute(x, gradient)


def control(device):
    x = paddle.to_tensor(np.array(8 * spread((5, 4, 3), 0) - 4).astype("float32"))
    gradient = paddle.to_tensor(to_bfloat16(8 * spread((5, 4, 4), 15) - 4))
    compute(x, gradient)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
