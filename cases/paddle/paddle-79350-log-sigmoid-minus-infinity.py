# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79350"
# op = "log_sigmoid"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Mask with a large finite number, such as -1e30."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["log_sigmoid of -inf is nan"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""log_sigmoid turns a logit of minus infinity, as a mask leaves it, into NaN."""

import math

import paddle
import paddle.nn.functional as F


def log_probability(logit, device):
    paddle.set_device(device)
    got = F.log_sigmoid(paddle.to_tensor([logit])).item()
    assert got == logit, f"log_sigmoid of {logit} is {got}, but should be {logit}"


def trigger(device):
    log_probability(-math.inf, device)


def control(device):
    log_probability(-(2.0**100), device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
