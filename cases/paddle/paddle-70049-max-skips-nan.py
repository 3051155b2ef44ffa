# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/70049"
# op = "max"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Test for NaN separately, with paddle.isnan(x).any()."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the maximum is 5"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2"], ok = ["3.0.0", "3.3.1"] }
# ///
"""max loses a NaN unless it is the last element."""

import math

import paddle


def largest(values, device):
    paddle.set_device(device)
    got = paddle.max(paddle.to_tensor(values)).item()
    assert math.isnan(got), f"the maximum is {got}, but should be NaN"


def trigger(device):
    largest([3.0, math.nan, 5.0], device)


def control(device):
    largest([3.0, 5.0, math.nan], device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
