# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79460"
# op = "erfinv"
# cause = { stage = "forward", values = true }
# workaround = "Write NaN into the result wherever abs(x) > 1."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["erfinv of 2.0 is inf,"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""erfinv of a number outside [-1, 1], which erf never reaches, is infinite instead of NaN."""

import math

import numpy as np
import paddle


def invert(value, want, device):
    paddle.set_device(device)
    got = paddle.erfinv(paddle.to_tensor([value])).item()
    assert np.isclose(got, want, equal_nan=True), f"erfinv of {value} is {got}, but should be {want}"


def trigger(device):
    invert(2.0, np.nan, device)


def control(device):
    invert(math.erf(0.5), 0.5, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
