# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/73693"
# op = "maximum"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Put the NaN back with paddle.where(paddle.isnan(x), x, paddle.maximum(x, y))."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the maximum is 4"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0"], ok = ["3.3.1"] }
# ///
"""maximum passes on a NaN in its second operand, but drops one in its first."""

import math

import paddle


def larger(first, second, device):
    paddle.set_device(device)
    got = paddle.maximum(paddle.to_tensor([first]), paddle.to_tensor([second])).item()
    assert math.isnan(got), f"the maximum is {got}, but should be NaN"


def trigger(device):
    larger(math.nan, 4.0, device)


def control(device):
    larger(4.0, math.nan, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
