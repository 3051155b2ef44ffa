# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79347"
# op = "softshrink"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Compute x - paddle.clip(x, -threshold, threshold)."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["softshrink of inf is nan"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""softshrink turns an infinity into NaN."""

import math

import paddle
import paddle.nn.functional as F


def shrink(value, device):
    paddle.set_device(device)
    got = F.softshrink(paddle.to_tensor([value]), threshold=1.0).item()
    assert got == value - 1, f"softshrink of {value} is {got}, but should be {value - 1}"


def trigger(device):
    shrink(math.inf, device)


def control(device):
    shrink(4.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
