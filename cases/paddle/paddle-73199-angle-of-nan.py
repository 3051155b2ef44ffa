# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/73199"
# op = "angle"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Put the NaNs back with paddle.where(paddle.isnan(x), x, result)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the angle of nan is 0.0,"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""angle turns a real NaN into 0."""

import numpy as np
import paddle


def measure(value, want, device):
    paddle.set_device(device)
    got = paddle.angle(paddle.to_tensor([value])).item()
    assert np.isclose(got, want, equal_nan=True), f"the angle of {value} is {got}, but should be {want}"


def trigger(device):
    measure(np.nan, np.nan, device)


def control(device):
    measure(-3.0, np.pi, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
