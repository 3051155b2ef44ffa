# /// script
# dependencies = ["paddlepaddle", "numpy"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79348"
# op = "sinc"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Put the NaNs back with paddle.where(paddle.isnan(x), x, result)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["sinc of nan is 1.0,"] }
# observed.cpu = { reproduced = ["3.0.0", "3.3.1"], unsupported = ["2.5.1", "2.6.2"] }
# ///
"""sinc replaces every NaN in its result with 1, even one that came from its input."""

import sys

import numpy as np
import paddle


def evaluate(value, device):
    paddle.set_device(device)
    if not hasattr(paddle, "sinc"):
        sys.exit(77)
    got, want = paddle.sinc(paddle.to_tensor([value])).item(), np.sinc(value)
    assert np.isclose(got, want, equal_nan=True), f"sinc of {value} is {got}, but should be {want}"


def trigger(device):
    evaluate(np.nan, device)


def control(device):
    evaluate(0.5, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
