# /// script
# dependencies = ["paddlepaddle"]
#
# [tool.tensorcase]
# report = "https://github.com/PaddlePaddle/Paddle/pull/57859"
# op = "Geometric"
# workaround = "Call floor() on the samples, which gives the number of failures."
# devices = ["cpu"]
# symptom = { outcome = "wrong-result", patterns = ["but should be whole numbers"] }
# observed.cpu = { reproduced = ["2.5.1"], ok = ["2.6.2", "3.0.0", "3.3.1"] }
# ///
"""Geometric does not round its samples down, so a count of trials comes out as a fraction."""

import paddle


def draw(family, device):
    paddle.set_device(device)
    paddle.seed(1)
    got = family(0.5).sample([4]).flatten().tolist()
    assert all(value == int(value) for value in got), f"the samples are {got}, but should be whole numbers"


def trigger(device):
    draw(paddle.distribution.Geometric, device)


def control(device):
    draw(paddle.distribution.Bernoulli, device)


if __name__ == "__main__":
    control("cpu")
    trigger("cpu")
