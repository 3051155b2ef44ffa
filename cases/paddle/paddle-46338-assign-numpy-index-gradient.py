# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/46338"
# op = "setitem"
# workaround = "Give the indices as Python lists."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the gradient is None"] }
# observed.cpu = { reproduced = ["2.5.1"], ok = ["2.6.2", "3.0.0", "3.3.1"] }
# ///
"""Assignment through NumPy index arrays cuts the assigned values off from the backward graph."""

import numpy as np
import paddle


def place(wrap, device):
    paddle.set_device(device)
    values = paddle.to_tensor([3.0, 4.0], stop_gradient=False)
    table = paddle.zeros([2, 2])
    table[wrap([0, 1]), wrap([1, 0])] = values
    (2 * table).sum().backward()
    got = None if values.grad is None else values.grad.tolist()
    assert got == [2, 2], f"the gradient is {got}, but should be [2, 2]"


def trigger(device):
    place(np.array, device)


def control(device):
    place(list, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
