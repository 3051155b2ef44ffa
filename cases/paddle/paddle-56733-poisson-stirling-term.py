# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/issues/56733"
# op = "poisson_nll_loss"
# workaround = "Leave full off, and add paddle.lgamma(label + 1), which the term approximates."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["the loss of a count of 2.0 is 1.0,"] }
# observed.cpu = { reproduced = ["2.5.1"], ok = ["2.6.2", "3.0.0", "3.3.1"] }
# ///
"""With full=True, poisson_nll_loss adds Stirling's term where that term, not the label, exceeds 1."""

import math

import paddle
import paddle.nn.functional as F


def score(count, device):
    paddle.set_device(device)
    got = F.poisson_nll_loss(paddle.zeros([1]), paddle.to_tensor([count]), full=True).item()
    want = 1 + count * math.log(count) - count + math.log(2 * math.pi * count) / 2
    assert abs(got - want) < 1e-4, f"the loss of a count of {count} is {got}, but should be {want}"


def trigger(device):
    score(2.0, device)


def control(device):
    score(3.0, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
