# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/73492"
# op = "clip"
# cause = { stage = "forward", dtype = "float64", scale = true }
# workaround = "Use paddle.maximum or paddle.minimum for a bound on one side."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the clipped value is 3.40\\d*e\\+38"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""clip takes the largest float32 for an upper bound that is left out, even on a float64 tensor."""

import numpy as np
import paddle


def clip(value, device):
    paddle.set_device(device)
    got = paddle.clip(paddle.to_tensor(np.array([value], "float64")), min=1.0).item()
    assert got == value, f"the clipped value is {got}, but should be {value}"


def trigger(device):
    clip(1e50, device)


def control(device):
    clip(1e30, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
