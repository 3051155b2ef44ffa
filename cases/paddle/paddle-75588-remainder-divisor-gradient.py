# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/75588"
# op = "remainder"
# cause = { stage = "backward", values = true }
# workaround = "Write x - y * paddle.round((x - x % y) / y).detach()."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the divisor's gradient is -10"] }
# observed.cpu = { reproduced = ["3.0.0", "3.3.1"], unsupported = ["2.5.1", "2.6.2"] }
# ///
"""The gradient of remainder floors a rounded quotient, and so can count one divisor more than the forward pass took."""

import sys

import numpy as np
import paddle


def wrap(dividend, device):
    paddle.set_device(device)
    x = paddle.to_tensor(np.array([dividend]))
    divisor = paddle.to_tensor(np.array([0.1]), stop_gradient=False)
    rest = paddle.remainder(x, divisor)
    rest.sum().backward()
    if divisor.grad is None:
        sys.exit(77)  # remainder has no gradient in this release
    taken = round((dividend - rest.item()) / 0.1)
    got = divisor.grad.item()
    assert got == -taken, f"the divisor's gradient is {got}, but should be {-taken}"


def trigger(device):
    wrap(1.0, device)


def control(device):
    wrap(0.95, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
