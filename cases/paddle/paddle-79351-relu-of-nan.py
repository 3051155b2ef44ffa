# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79351"
# op = "relu"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Put the NaNs back with paddle.where(paddle.isnan(x), x, result)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["relu of nan is 0.0,"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""relu turns a NaN into 0, and so hides it from the layers that follow."""

import numpy as np
import paddle
import paddle.nn.functional as F


def rectify(value, want, device):
    paddle.set_device(device)
    got = F.relu(paddle.to_tensor([value])).item()
    assert np.isclose(got, want, equal_nan=True), f"relu of {value} is {got}, but should be {want}"


def trigger(device):
    rectify(np.nan, np.nan, device)


def control(device):
    rectify(3.0, 3, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
