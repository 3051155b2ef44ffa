# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/79462"
# op = "logaddexp"
# cause = { stage = "forward", nonfinite = true }
# workaround = "Where the operands are equal, take x + log(2) instead."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the result is nan, but should be -inf"] }
# observed.cpu = { reproduced = ["2.5.1", "2.6.2", "3.0.0", "3.3.1"] }
# ///
"""logaddexp subtracts its operands, so two equal infinities, such as the logs of two zero probabilities, give NaN."""

import math

import paddle


def combine(other, device):
    paddle.set_device(device)
    got = paddle.logaddexp(paddle.to_tensor([-math.inf]), paddle.to_tensor([other])).item()
    assert got == other, f"the result is {got}, but should be {other}"


def trigger(device):
    combine(-math.inf, device)


def control(device):
    combine(-3.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
