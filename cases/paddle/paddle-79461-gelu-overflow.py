# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79461"
# op = "gelu"
# cause = { stage = "forward", scale = true }
# workaround = "Compute gelu in float64."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["gelu of 2e\\+38 is inf,"] }
# observed.cpu = { reproduced = ["2.6.2", "3.0.0", "3.3.1"], ok = ["2.5.1"] }
# ///
"""gelu overflows on a float32 above half the largest, although the result is the input itself."""

import numpy as np
import paddle
import paddle.nn.functional as F


def activate(value, want, device):
    paddle.set_device(device)
    got = F.gelu(paddle.to_tensor([value])).item()
    assert np.isclose(got, want, equal_nan=True), f"gelu of {value} is {got}, but should be {want}"


def trigger(device):
    activate(2e38, 2e38, device)


def control(device):
    activate(1e38, 1e38, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
